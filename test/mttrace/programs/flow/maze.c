/*
 * Calls at random, by a seed, with mutual recursion, longjmp() and exit(). It
 * counts its own calls, and prints each function's name and count.
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define DEEPEST 12
#define ROUNDS 40
#define ROOMS(X) X(attic) X(cellar) X(hall) X(kitchen)

#define DECLARE(name)          \
	static void name(int); \
	static long name##_calls;
ROOMS(DECLARE)

static unsigned seed;
static jmp_buf outside;

static inline __attribute__((always_inline)) void
wander(int depth)
{
	while (depth < DEEPEST) {
		switch (rand_r(&seed) % 16) {
		case 0:
		case 1:
			attic(depth + 1);
			break;
		case 2:
		case 3:
		case 4:
			cellar(depth + 1);
			break;
		case 5:
			hall(depth + 1);
			break;
		case 6:
		case 7:
			kitchen(depth + 1);
			break;
		case 8:
			if (depth > DEEPEST / 2)
				longjmp(outside, 1);
			break;
		default:
			return;
		}
	}
}

#define DEFINE(name)                                          \
	static __attribute__((noinline)) void name(int depth) \
	{                                                     \
		name##_calls++;                               \
		wander(depth);                                \
	}
ROOMS(DEFINE)

static __attribute__((noinline)) void
finish(void)
{
#define PRINT(name) printf(#name " %ld\n", name##_calls);
	ROOMS(PRINT)
	exit(0);
}

int
main(int argc, char **argv)
{
	seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	for (volatile int round = 0; round < ROUNDS; round++)
		if (setjmp(outside) == 0)
			wander(0);
	finish();
}
