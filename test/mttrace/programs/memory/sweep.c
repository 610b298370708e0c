/*
 * usage: sweep ROUNDS [LENGTH]
 * Writes one byte in each of 1024 lines, and reads them ROUNDS times, each
 * time with a block that it soon frees. Then clears LENGTH bytes.
 */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, LINES = 1024 };

static alignas(LINE) char lines[LINES][LINE];

static __attribute__((noinline)) void
fill(void)
{
	for (int n = 0; n < LINES; n++)
		*(volatile char *)lines[n] = 1;
}

static __attribute__((noinline)) void
scan(void)
{
	for (int n = 0; n < LINES; n++)
		(void)*(volatile char *)lines[n];
}

static __attribute__((noinline)) void
churn(void)
{
	char *block = malloc(LINE);

	*(volatile char *)block = 1;
	free(block);
}

int
main(int argc, char **argv)
{
	long rounds = strtol(argv[1], NULL, 10);

	fill();
	while (rounds-- > 0) {
		scan();
		churn();
	}
	if (argc > 2)
		memset(lines, 0, strtoull(argv[2], NULL, 0));
	return 0;
}
