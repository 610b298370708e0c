#include "base/workers.h"

#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

/* glibc would reserve 64 MiB of address space for each thread's blocks. */
static void
save_address_space(void)
{
	struct rlimit cap;

	if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
}

void
workers_run(unsigned count, void *(*work)(void *), void *argument)
{
	g_autofree pthread_t *threads = g_new(pthread_t, count);
	unsigned started = 0;

	save_address_space();
	while (started + 1 < count &&
	    pthread_create(&threads[started], NULL, work, argument) == 0)
		started++;
	work(argument);
	while (started > 0)
		pthread_join(threads[--started], NULL);
}
