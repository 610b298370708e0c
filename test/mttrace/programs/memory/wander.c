/*
 * usage: wander SEED STEPS [THREADS]
 * Random accesses of many sizes and alignments, near and far from the last.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SPACE = 1 << 17, LONGEST = 300, MOST_THREADS = 8 };

typedef uint64_t loose_word __attribute__((aligned(1), may_alias));

static unsigned char space[SPACE + LONGEST];
static long steps;

static uint32_t
draw(uint64_t *state)
{
	*state = *state * 6364136223846793005u + 1442695040888963407u;
	return *state >> 33;
}

static void
visit(size_t at, uint64_t *state)
{
	switch (draw(state) % 8) {
	case 0:
		memset(&space[at], 1, 1 + draw(state) % LONGEST);
		break;
	case 1:
		memmove(&space[at], &space[at / 2], 1 + draw(state) % LONGEST);
		break;
	case 2:
		*(volatile loose_word *)&space[at] = at;
		break;
	case 3:
		*(volatile unsigned char *)&space[at] = 2;
		break;
	default:
		(void)*(volatile loose_word *)&space[at];
	}
}

static void *
wander(void *seed)
{
	uint64_t state = (uintptr_t)seed;
	size_t at = 0;

	for (long i = 0; i < steps; i++) {
		size_t reach = (size_t)8 << draw(&state) % 15;

		at = (at + SPACE + draw(&state) % reach - reach / 2) % SPACE;
		visit(at, &state);
	}
	return NULL;
}

int
main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	uintptr_t seed = strtoul(argv[1], NULL, 10);
	long count = argc > 3 ? strtol(argv[3], NULL, 10) : 0;

	steps = strtol(argv[2], NULL, 10);
	for (long n = 0; n < count; n++)
		pthread_create(
		    &threads[n], NULL, wander, (void *)(seed + n + 1));
	wander((void *)seed);
	for (long n = 0; n < count; n++)
		pthread_join(threads[n], NULL);
	return 0;
}
