/* Threads that share nothing: each updates a table of its own. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { SLOTS = 4096, STEPS = 4000000, MOST_THREADS = 64 };

static long steps;

static void *
update(void *unused)
{
	volatile uint32_t table[SLOTS] = {0};
	uint32_t noise = 1;

	for (long i = 0; i < steps; i++) {
		noise = noise * 1664525 + 1013904223;
		table[(table[noise >> 20] + i) % SLOTS] += noise;
	}
	return unused;
}

/* usage: threads SCALE THREADS */
int
main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	int count = argc > 2 ? atoi(argv[2]) : 1;

	if (count > MOST_THREADS)
		return EXIT_FAILURE;
	steps = (long)STEPS * (argc > 1 ? atoi(argv[1]) : 10);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, update, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}
