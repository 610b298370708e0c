/* Writes accesses and branches to a file, in the words of `mttrace dump`. */
#include <stdio.h>

#include <mtcc.h>

static FILE *events;

__attribute__((constructor)) static void
open_events(void)
{
	events = fopen("hooks.txt", "w");
}

void
on_access(const void *address, const struct mtcc_site *site, size_t size)
{
	fprintf(events, "%s %s %u %p %zu\n", site->is_write ? "store" : "load",
	    site->function, site->line, address, size);
}

void
on_branch(const struct mtcc_site *from, const struct mtcc_site *to)
{
	fprintf(events, "branch %s %u %s %s %u\n", from->function, from->line,
	    from->block, to->block, to->line);
}
