/* A value that realloc() moves, and memcpy() then copies. */
#include <stdlib.h>
#include <string.h>

static long copy[4];

int
main(int argc, char **argv)
{
	void *(*volatile resize)(void *, size_t) = realloc;
	long *values = calloc(4, sizeof(*values));

	values[2] = 41; /* first */
	values[2] = 42; /* second */
	values[3] = 43;
	/* NOLINTNEXTLINE(*-realloc-usage): one variable follows the block. */
	values = argc > 1 ? resize(values, 1 << 20) : realloc(values, 1 << 20);
	memcpy(copy, values, sizeof(copy)); /* copying */
	free(values);
	return copy[2] != 42; /* reading */
}
