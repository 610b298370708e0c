/* What runtimes, kernels and other languages' front ends ask of a compiler. */
#include <immintrin.h>
#include <stdio.h>

#define APART __attribute__((noinline))

int cell = 1;
static void *jump_buffer[5];

APART static void
jump(void)
{
	cell++;
	__builtin_longjmp(jump_buffer, 1);
}

APART int
builtin_jump(void)
{
	if (__builtin_setjmp(jump_buffer))
		return cell;
	jump();
	return -1;
}

APART int
relative_goto(int index)
{
	static const int offsets[] = {0, &&second - &&first};

	goto *(&&first + offsets[index]);
first:
	cell++;
second:
	return ++cell;
}

/* The assembly takes all registers but two, and cannot be copied. */
APART long
every_register(long *p)
{
	long a = p[0], b = a, c = a, d = a, e = a, f = a, g = a;
	long h = p[1], i = h, j = h, k = h, l = h, m = h, n = h;

	__asm__ volatile(".globl only_once\nonly_once:"
	    : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g),
	    "+r"(h), "+r"(i), "+r"(j), "+r"(k), "+r"(l), "+r"(m), "+r"(n));
	return p[0] = a + b + c + d + e + f + g + h + i + j + k + l + m + n;
}

APART __attribute__((preserve_none)) int
count_up(int *p, int steps)
{
	if (steps == 0)
		return *p;
	++*p;
	__attribute__((musttail)) return count_up(p, steps - 1);
}

APART __attribute__((swiftcall)) int
swift_throw(int *p, void *self __attribute__((swift_context)),
    int **error __attribute__((swift_error_result)))
{
	*error = p;
	return self == NULL;
}

APART int
swift_catch(int *p)
{
	int *error = NULL;

	return swift_throw(p, NULL, &error) + *error;
}

APART __attribute__((ms_abi)) int
windows_call(const int *p, int a, int b, int c, int d)
{
	return *p + a + b + c + d;
}

APART __attribute__((preserve_all)) void
preserving_call(int *p)
{
	++*p;
}

APART int wide_integers(_BitInt(100) * p, _BitInt(7) index)
{
	return (int)(p[index] * p[0]);
}

APART int
short_pointer(const int *__ptr32 p)
{
	return p ? *p : 0;
}

/* Never called, as few processors could run it. */
void
tiles(char *p, int count)
{
	__tile1024i a = {16, 64}, sum = {16, 64};

	__tile_loadd(&a, p, 64);
	for (int i = 0; i < count; i++) {
		cell += p[i];
		__tile_dpbssd(&sum, a, a);
	}
	__tile_stored(p, 64, sum);
}

int
main(void)
{
	long pair[] = {1, 2};
	_BitInt(100) wide[] = {3, 4};

	printf("%d\n", builtin_jump());
	printf("%d\n", relative_goto(1));
	printf("%ld\n", every_register(pair));
	printf("%d\n", count_up(&cell, 100));
	preserving_call(&cell);
	printf("%d %d\n", swift_catch(&cell), windows_call(&cell, 1, 2, 3, 4));
	printf("%d %d\n", wide_integers(wide, 1), short_pointer(NULL));
	return 0;
}
