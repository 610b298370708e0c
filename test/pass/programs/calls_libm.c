/* Runs with the functions of own_libm.c, for many buffers and while paused. */
#include <math.h>
#include <mtcc.h>

enum { ROUNDS = 20000 };

extern volatile int calls;
volatile long results[3];

static __attribute__((noinline)) void
compute(long i, long seven)
{
	results[0] = fmaxl(i, 3);
	results[1] = fmod(i, seven);
	results[2] = ((__int128)i << (seven - 7) * 20) / seven;
}

int
main(int argc, __attribute__((unused)) char **argv)
{
	for (int i = 0; i < 2 * ROUNDS; i++) {
		if (i == ROUNDS / 2)
			mtcc_pause();
		if (i == ROUNDS / 2 + ROUNDS)
			mtcc_resume();
		compute(i, argc + 6);
		if (results[1] != i % 7 || results[2] != i / 7)
			return 1;
	}
	return calls != 2 * ROUNDS * 3 * 3;
}
