/* A run whose counts are plain from its text. Tests find lines by their tags.
 */
#include <mtcc.h>

#define APART __attribute__((noinline))

volatile int table[10], total;

APART int
fib(int n)
{
	if (n < 2) /* fib-test */
		return n;
	return fib(n - 1) + fib(n - 2);
}

APART void
fill(void)
{
	for (int i = 0; i < 10; i++) /* fill-loop */
		table[i] = i;	     /* fill-store */
}

APART void
classify(int n)
{
	switch (n % 5) { /* switch */
	case 0:
		total += 1; /* case-0 */
		break;
	case 1:
	case 2:
		total += table[n % 10]; /* case-1 */
		break;
	case 7:
		total = -1; /* never */
		break;
	default:
		total += 3; /* default */
	}
}

APART void
unused(void)
{
	total = 0; /* unused */
}

static inline __attribute__((always_inline)) void
bump(int n)
{
	if (n > 0)	    /* bump-test */
		total += n; /* bump */
}

APART double
half(double x)
{
	return x / 2;
}

int
main(void)
{
	fill();
	mtcc_mark("start");
	for (int i = 0; i < 20; i++)
		classify(i);
	mtcc_mark("stop");
	bump(1);
	bump(table[0]);
	total = fib(table[5]);
	return half(table[3]) != 1.5;
}
