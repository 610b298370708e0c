/*
 * False sharing beside true. Each thread has a counter of its own, but both
 * lie in one cache line. Both threads also add to `total`, which is truly
 * shared.
 *
 *	mtcc -O2 -g -pthread -o counters counters.c
 *	mttrace sharing -- ./counters
 *
 * Building with -DFIXED gives each counter a line, and only `total` is left.
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>

enum { LINE = 64, ROUNDS = 500000, BATCH = 100 };

struct counters {
	alignas(LINE) volatile long sent;
#ifdef FIXED
	alignas(LINE)
#endif
	    volatile long received;
	alignas(LINE) atomic_long total;
};

static struct counters counters;

static void *
sender(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		if (++counters.sent % BATCH == 0)
			counters.total += BATCH;
	return unused;
}

static void *
receiver(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		if (++counters.received % BATCH == 0)
			counters.total += BATCH;
	return unused;
}

int
main(void)
{
	pthread_t threads[2];

	if (pthread_create(&threads[0], NULL, sender, NULL) != 0 ||
	    pthread_create(&threads[1], NULL, receiver, NULL) != 0)
		return 1;
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	printf("%ld messages\n", (long)counters.total);
	return 0;
}
