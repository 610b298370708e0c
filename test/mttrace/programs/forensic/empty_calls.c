/* A long run in which many calls, at places that vary, touch no memory. */
static volatile long cells[4096];

__attribute__((noinline)) static unsigned
next(unsigned seed)
{
	return seed * 1103515245 + 12345;
}

int
main(void)
{
	unsigned seed = 1;

	for (int n = 0; n < 3000000; n++) {
		do
			seed = next(seed);
		while (seed >> 30 == 0);
		cells[seed >> 20]++;
	}
}
