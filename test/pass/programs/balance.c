/* Hooks that abort unless calls nest, and count the ways in and out. */
#include <stdio.h>
#include <stdlib.h>

#include <mtcc.h>

static _Thread_local uint64_t depth;
static _Atomic unsigned long entries, exits[MTCC_NORETURN + 1];

void
in(const struct mtcc_site *function, uint64_t *slot)
{
	(void)function;
	*slot = ++depth;
	entries++;
}

void
out(const struct mtcc_site *function, enum mtcc_exit how, const uint64_t *slot)
{
	/* One thread may be ending the calls of another. */
	if (how != MTCC_NORETURN && *slot != depth--) {
		fprintf(stderr, "%s is left out of turn\n", function->function);
		abort();
	}
	exits[how]++;
}

__attribute__((destructor)) static void
report(void)
{
	unsigned long open = entries;

	for (int how = 0; how <= MTCC_NORETURN; how++)
		open -= exits[how];
	fprintf(stderr, "%lu open, %lu unwound, %lu jumped, %lu calls\n", open,
	    exits[MTCC_UNWIND], exits[MTCC_LONGJMP], (unsigned long)entries);
}
