/*
 * Two ways to look up a secret byte in a table. The first reads an address
 * that depends on the secret, which a cache can betray; the second reads every
 * entry and keeps one.
 *
 *	mtcc -g -O2 --mt-trace=+select -o secret secret.c
 *	MTCC_OUT=a.mtt ./secret 17
 *	MTCC_OUT=b.mtt ./secret 201
 *	mttrace diff --fn=lookup_direct a.mtt b.mtt
 *	mttrace diff --fn=lookup_masked a.mtt b.mtt
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENTRIES = 256 };

static uint8_t table[ENTRIES];

static __attribute__((noinline)) uint8_t
lookup_direct(uint8_t secret)
{
	return table[secret]; /* The leak. */
}

/* All ones if the bytes are equal, else zero. */
static uint32_t
mask_if_equal(uint8_t a, uint8_t b)
{
	uint32_t difference = a ^ b;

	/* Without this the optimiser sees a comparison, and makes a select. */
	__asm__("" : "+r"(difference));
	return (difference - 1) >> 8;
}

static __attribute__((noinline)) uint8_t
lookup_masked(uint8_t secret)
{
	uint8_t found = 0;

	for (int i = 0; i < ENTRIES; i++)
		found |= table[i] & mask_if_equal(i, secret);
	return found;
}

int
main(int argc, char **argv)
{
	uint8_t secret = argc > 1 ? strtoul(argv[1], NULL, 0) : 0;
	uint8_t masked, direct;

	for (int i = 0; i < ENTRIES; i++)
		table[i] = i * 167 + 13;
	masked = lookup_masked(secret);
	direct = lookup_direct(secret);
	printf("%d %d\n", masked, direct);
	return 0;
}
