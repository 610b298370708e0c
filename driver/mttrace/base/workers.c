#include "base/workers.h"

#include <glib.h>
#include <pthread.h>

void
workers_run(unsigned count, void *(*work)(void *), void *argument)
{
	g_autofree pthread_t *threads = g_new(pthread_t, count);
	unsigned started = 0;

	while (started + 1 < count &&
	    pthread_create(&threads[started], NULL, work, argument) == 0)
		started++;
	work(argument);
	while (started > 0)
		pthread_join(threads[--started], NULL);
}
