/* Functions of many types, and hooks that print what they are given. */
#include <mtcc.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define WATCHED __attribute__((annotate("watch:values")))

struct pair {
	long first, second;
};

struct big {
	char text[40];
};

static jmp_buf landing;

static void
print(struct mtcc_value value)
{
	if (value.type == MTCC_INTEGER)
		printf("%lld,", (long long)value.integer);
	else if (value.type == MTCC_REAL)
		printf("%g,", value.real);
	else
		printf("%s,",
		    value.type == MTCC_POINTER ? (char *)value.pointer : "-");
}

void
in(const struct mtcc_site *function)
{
	printf("%s(", function->function);
	for (size_t n = 1; n <= 4; n++)
		print(mtcc_argument(n));
}

void
out(void)
{
	printf(")");
	print(mtcc_result());
	puts("");
}

WATCHED static double
mix(int whole, float part, const char *text, unsigned char byte)
{
	return whole + (double)part + (*text == 't') + byte;
}

WATCHED __attribute__((annotate("other"))) static struct big
copy(struct pair pair, bool flag, struct big big)
{
	big.text[0] = (char)(big.text[0] - pair.second * flag);
	return big;
}

WATCHED static int
jump(int code)
{
	longjmp(landing, code);
}

__attribute__((annotate("other"))) static long
ignored(const char *digits)
{
	return strtol(digits, NULL, 16);
}

/* NOLINTNEXTLINE(readability-redundant-declaration): it adds an attribute. */
WATCHED long labs(long);

int
main(int argc, char **argv)
{
	mix(-3, 0.5F, "text", 200);
	copy((struct pair){1, 32}, true, (struct big){"big"});
	if (setjmp(landing) == 0)
		jump(7);
	return labs(-ignored(argv[argc - 1])) != 255;
}
