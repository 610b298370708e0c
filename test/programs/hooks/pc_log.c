/*
 * Writes a line for each access to pcs.txt: the addresses of its instruction
 * and of its data, the instruction's file and offset there, and the direction.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <mtcc.h>

/* The program is ended after so many. */
enum { ACCESSES_MAX = 1 << 19 };

/* Printed at the end, which keeps printf() out of Lackey's way. */
static struct {
	const struct mtcc_site *site;
	const void *address;
} accesses[ACCESSES_MAX];
static size_t count;

void
on_access(const void *address, const struct mtcc_site *site)
{
	if (count == ACCESSES_MAX)
		exit(0);
	accesses[count].site = site;
	accesses[count++].address = address;
}

__attribute__((destructor)) static void
write_accesses(void)
{
	FILE *file = fopen("pcs.txt", "w");

	for (size_t i = 0; i < count; i++) {
		const char *pc = mtcc_site_pc(accesses[i].site);
		Dl_info module = {.dli_fname = "unknown"};

		dladdr(pc, &module);
		fprintf(file, "%zx %p %s %tx %s\n", (size_t)pc,
		    accesses[i].address, module.dli_fname,
		    pc - (char *)module.dli_fbase,
		    accesses[i].site->is_write ? "store" : "load");
	}
	fclose(file);
}
