/* Two threads each sleep for 80 ms and work for 20 ms, in several rounds. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define OPAQUE __attribute__((noinline))

enum { ROUNDS = 4, MILLISECOND = 1000000 };

static int (*volatile unseen_sleep)(useconds_t) = usleep;

OPAQUE void
nap(void)
{
	usleep(10000);
}

/* Nothing says that this call can block. */
OPAQUE void
nap_unseen(void)
{
	unseen_sleep(10000);
	__asm__ volatile(""); /* A tail call would be timed in the caller. */
}

OPAQUE void
spin(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000 * MILLISECOND + now.tv_nsec -
		start.tv_nsec <
	    5 * MILLISECOND);
}

OPAQUE void
nothing(void)
{
	__asm__ volatile("");
}

OPAQUE void *
rounds(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		spin();
		nap();
		for (int j = 0; j < 20000; j++)
			nothing();
		nap_unseen();
		for (int j = 0; j < 20000; j++)
			nothing();
	}
	return NULL;
}

int
main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, rounds, NULL);
	rounds(NULL);
	return pthread_join(thread, NULL);
}
