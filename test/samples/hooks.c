/* The hooks of the sample that has them. They print how often they ran. */
#include <mtcc.h>
#include <stdio.h>

static _Atomic int entries, exits;

void
entered(const struct mtcc_site *function, uint64_t *slot)
{
	entries++;
}

void
left(const struct mtcc_site *function, enum mtcc_exit how, uint64_t *slot)
{
	exits++;
}

__attribute__((destructor)) static void
report(void)
{
	printf("%d entries, %d exits\n", entries, exits);
}
