/*
 * Adds up three prices, and prints 18.09 where 18.54 is right. Nothing crashes,
 * and no memory is misused.
 *
 *	mtcc -g --mt-trace=+state -o invoice invoice.c
 *	mttrace debug -- ./invoice
 */
#include <stdio.h>
#include <stdlib.h>

static const char *const prices[] = {"4.99", "12.5", "1.05"};

static long
to_cents(const char *text)
{
	char *point;
	long whole = strtol(text, &point, 10);
	long part = strtol(point + 1, NULL, 10);

	return 100 * whole + part;
}

int
main(void)
{
	long total = 0;

	for (size_t i = 0; i < sizeof(prices) / sizeof(*prices); i++)
		total += to_cents(prices[i]);
	printf("%ld.%02ld\n", total / 100, total % 100);
	return 0;
}
