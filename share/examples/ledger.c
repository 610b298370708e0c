/*
 * A lock that is held for too long. Two threads add to one ledger, and each
 * works out its entry while it holds the lock.
 *
 *	mtcc -O2 -g -pthread -o ledger ledger.c
 *	mttrace locks -- ./ledger
 *
 * Building with -DFIXED does that work first, and the waiting nearly stops.
 */
#include <pthread.h>
#include <stdio.h>

enum { ENTRIES = 2000, STEPS = 500 };

static struct ledger {
	pthread_mutex_t lock;
	unsigned long total;
} ledger = {PTHREAD_MUTEX_INITIALIZER, 0};

static unsigned long
work_out(unsigned long seed)
{
	volatile unsigned long entry = seed;

	for (int i = 0; i < STEPS; i++)
		entry = entry * 31 % 1009;
	return entry;
}

static void *
clerk(void *unused)
{
	for (int i = 0; i < ENTRIES; i++) {
#ifdef FIXED
		unsigned long entry = work_out(i);

		pthread_mutex_lock(&ledger.lock);
#else
		pthread_mutex_lock(&ledger.lock);
		unsigned long entry = work_out(i);
#endif
		ledger.total += entry;
		pthread_mutex_unlock(&ledger.lock);
	}
	return unused;
}

int
main(void)
{
	pthread_t other;

	if (pthread_create(&other, NULL, clerk, NULL) != 0)
		return 1;
	clerk(NULL);
	pthread_join(other, NULL);
	printf("the total is %lu\n", ledger.total);
	return 0;
}
