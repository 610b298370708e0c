/*
 * Prints the path that control takes through main().
 *
 *	mtcc --mt-trace=none --mt-rule='hook fn=main branch=on_branch' \
 *	    --mt-hooks=path.c client.c && ./a.out
 */
#include <stdio.h>

#include <mtcc.h>

mtcc_branch_hook on_branch;

void
on_branch(const struct mtcc_site *from, const struct mtcc_site *to)
{
	fprintf(stderr, "%s (line %u) -> %s (line %u)\n", from->block,
	    from->line, to->block, to->line);
}
