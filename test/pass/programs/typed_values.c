/*
 * Moves known values in and out of `watched`. Comments give each event as
 * direction, size and value.
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef short shorts __attribute__((vector_size(8)));

_Alignas(64) char watched[256];
static volatile size_t three = 3;
/* The optimiser would drop a parameter that is always the same constant. */
static volatile signed char minus_one = -1;
static volatile double half = 0.5;
static const char *volatile nothing;

#define AS(type) (*(type volatile *)watched)
#define PUT_GET(type, value) (AS(type) = (value), (void)AS(type))

static void
move_scalars(void)
{
	PUT_GET(bool, true);		   /* => W1=1 R1=1 */
	PUT_GET(signed char, -2);	   /* => W1=fe R1=fe */
	PUT_GET(short, 0x1234);		   /* => W2=1234 R2=1234 */
	PUT_GET(int, -1);		   /* => W4=ffffffff R4=ffffffff */
	PUT_GET(void *, (void *)0xab);	   /* => W8=ab R8=ab */
	PUT_GET(float, 1.5f);		   /* => W4=3fc00000 R4=3fc00000 */
	AS(double) = -2;		   /* => W8=c000000000000000 */
	AS(_Float16) = 1;		   /* => W2=3c00 */
	AS(long double) = 1;		   /* => W10=3fff8000000000000000 */
	(void)AS(long double);		   /* => R10=3fff8000000000000000 */
	AS(__int128) = (__int128)5 << 64;  /* => W16=50000000000000000 */
	(void)AS(__int128);		   /* => R16=50000000000000000 */
	AS(shorts) = (shorts){1, 2, 3, 4}; /* => W8=4000300020001 */
	(void)AS(shorts);		   /* => R8=4000300020001 */
}

static void
move_atomics(void)
{
	int expected = 1;

	AS(atomic_int) = 10;		      /* => W4=a */
	atomic_fetch_add(&AS(atomic_int), 2); /* => R4=a W4=c */
	atomic_fetch_xor(&AS(atomic_int), 5); /* => R4=c W4=9 */
	atomic_exchange(&AS(atomic_int), 7);  /* => R4=9 W4=7 */
	__atomic_fetch_min(&AS(int), -1, 0);  /* => R4=7 W4=ffffffff */
	__atomic_fetch_nand(&AS(int), -4, 0); /* => R4=ffffffff W4=3 */
	/* => R4=3 R4=3 W4=8 */
	while (!atomic_compare_exchange_strong(&AS(atomic_int), &expected, 8))
		continue;
}

__attribute__((noinline)) double
scale(signed char small, long big, double factor, const char *pointer)
{
	return (small + big) * factor + (pointer == NULL);
}

int
main(void)
{
	printf("%p\n", (void *)watched);
	move_scalars();
	move_atomics();
	memset(watched, 1, three); /* => W3= */
	return scale(minus_one, three, half, nothing) != 2;
}
