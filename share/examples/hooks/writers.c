/*
 * A watchpoint: says which line and machine instruction write to `histogram`.
 *
 *	mtcc -O2 --mt-trace=none,pc --mt-rule='hook access=on_access' \
 *	    --mt-hooks=writers.c client.c && ./a.out
 */
#include <stdio.h>

#include <mtcc.h>

extern int histogram[2];

mtcc_access_hook on_access;

void
on_access(const void *address, const struct mtcc_site *site, size_t size)
{
	uintptr_t offset = (uintptr_t)address - (uintptr_t)histogram;

	if (site->is_write && offset < sizeof(histogram))
		fprintf(stderr, "%s:%u: %zu bytes to histogram[%zu] at pc %p\n",
		    site->file, site->line, size, offset / sizeof(*histogram),
		    mtcc_site_pc(site));
}
