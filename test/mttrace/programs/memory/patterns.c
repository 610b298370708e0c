/* Each function misses in a way of its own, in a cache of 4K,4,64. */
#include <pthread.h>
#include <stdalign.h>

#define APART static __attribute__((noinline))

enum { LINE = 64, PAGE = 4096, SET_STRIDE = 1024, ROUNDS = 10, LINES = 1000 };

static alignas(PAGE) volatile char space[5][64 * PAGE];
static alignas(LINE) volatile long ball;
static pthread_barrier_t barrier;

APART void
collide(void)
{
	for (int round = 0; round < ROUNDS; round++)
		for (int n = 0; n < 8; n++)
			(void)space[0][n * SET_STRIDE];
}

APART void
stream(void)
{
#pragma nounroll
	for (int n = 0; n < ROUNDS * LINES; n++)
		(void)space[1][n % LINES * LINE];
}

APART void
hop(void)
{
	for (int n = 0; n < ROUNDS * 64; n++)
		(void)space[2][n % 64 * PAGE + n % 64 * LINE];
}

APART void
fetch_ahead(void)
{
	for (int n = 0; n < LINES; n++) {
		__builtin_prefetch((const char *)&space[3][(n + 8) * LINE]);
		(void)space[3][n * LINE];
	}
}

static inline __attribute__((always_inline)) void
peek(int first, int count)
{
	for (int n = first; n < first + count; n++)
		(void)space[4][n * LINE];
}

APART void
peek_twice(int first)
{
	peek(first, 100);
	peek(first + 100, 200);
}

static void *
play(void *side)
{
	for (long n = 0; n < 2 * ROUNDS; n++) {
		if (n % 2 == (long)side)
			ball = n;
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

int
main(void)
{
	pthread_t other;

	collide();
	stream();
	hop();
	fetch_ahead();
	peek_twice(0);
	peek_twice(300);
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&other, NULL, play, (void *)1);
	play(NULL);
	return pthread_join(other, NULL);
}
