/*
 * Accesses that are neither a plain load nor a plain store. A comment lists
 * each line's accesses to `watched`, as direction, offset and size.
 */
#include <immintrin.h>
#include <stdatomic.h>
#include <stdio.h>

struct triple {
	long a, b, c;
};

static struct {
	_Atomic struct triple big;
	struct triple expected, plain;
	__builtin_ms_va_list list;
	_Alignas(128) char area[512];
} watched;

__attribute__((noinline)) long
by_value(struct triple triple)
{
	return triple.b;
}

static __attribute__((ms_abi, noinline)) void
start_list(int count, ...)
{
	__builtin_ms_va_start(watched.list, count);
}

int
main(int argc, char **argv)
{
	struct triple mine = {argc, 2, 3};

	printf("%p\n", &watched);
	atomic_store(&watched.big, mine);	    /* => W0/24 */
	mine = atomic_load(&watched.big);	    /* => R0/24 */
	mine = atomic_exchange(&watched.big, mine); /* => R0/24 W0/24 */
	for (int i = 0; i < argc + 1; i++)
		atomic_compare_exchange_strong(
		    &watched.big, &watched.expected, mine);
	/* => R24/24 R0/24 W24/24 R24/24 R0/24 W0/24 */
	mine.a = by_value(watched.plain); /* => R48/24 */
	start_list(argc, argv);		  /* => W72/8 */
	_fxsave64(watched.area);	  /* => W128/464 */
	_fxrstor64(watched.area);	  /* => R128/464 */
	_mm_clflush(watched.area);
	_mm_maskmoveu_si128(_mm_set1_epi8(1), _mm_set_epi32(0, 0, 0x80, 0x8000),
	    watched.area); /* => W129/1 W132/1 */
	return mine.a;
}
