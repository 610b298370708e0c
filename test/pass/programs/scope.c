/* Three functions that store 1, 2 and 4 times, so sums say which are traced. */
volatile int cell;

static void
one(void)
{
	cell = 1;
}

static void
two(void)
{
	cell = 2;
	cell += 2;
}

__attribute__((noinline)) void
four(void)
{
	cell = 4;
	cell = 5; /* The chosen line. */
	cell = 6;
	cell = 7;
}

__attribute__((constructor)) static void
run(void)
{
	one();
	two();
	four();
}
