/*
 * Locals whose values are easy to get wrong when they are not logged. Each is
 * printed as well as stored in `shown`, so the trace must agree with the
 * output.
 */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static unsigned shown;
static jmp_buf landing;

#define SHOW(value) (shown = (value), printf("0x%x\n", shown))

static void
leave_litter(void)
{
	unsigned litter[16];

	memset(litter, 0x5a, sizeof(litter));
}

static void
read_unset(int sets)
{
	unsigned unset;

	if (sets)
		unset = 1;
	SHOW(unset);
}

static void
overrun_array(int count)
{
	unsigned neighbour = 1;
	unsigned char array[4], *at = array;

	memset(at, 2, count);
	SHOW(neighbour);
	neighbour = 1;
	at[count - 1] = 3;
	SHOW(neighbour);
}

static void
overrun_scalar(void)
{
	unsigned neighbour = 1, narrow;

	sscanf("-1", "%ld", (long *)&narrow);
	SHOW(neighbour);
}

static void
jump_back(void)
{
	unsigned changed = 1;

	if (setjmp(landing) == 0) {
		changed = 2;
		longjmp(landing, 1);
	}
	SHOW(changed);
}

static void
compute(int count, float real)
{
	signed char small = -count;
	unsigned hash = 1, old;
	float copy = real;

	SHOW(1u << count * 5);
	SHOW(copy * small);
	/* This fills several buffers, each of which begins with the variables.
	 */
	for (int i = 0; i < 300000; i++) {
		old = hash++;
		hash = (hash ^ old >> 7) * 69069 + small;
		if (i % 30000 == 0)
			SHOW(hash);
	}
}

int
main(int argc, char **argv)
{
	fprintf(stderr, "%p\n", (void *)&shown);
	leave_litter();
	read_unset(argv == NULL);
	overrun_array(argc + 7);
	overrun_scalar();
	jump_back();
	compute(argc + 7, -1.5f);
}
