/* Writes to share.txt how many accesses had a known instruction, and of what.
 */
#include <stdio.h>

#include <mtcc.h>

static size_t known, all;

void
on_access(const void *address, const struct mtcc_site *site)
{
	(void)address;
	known += mtcc_site_pc(site) != NULL;
	all++;
}

__attribute__((destructor)) static void
write_share(void)
{
	FILE *file = fopen("share.txt", "w");

	if (file != NULL) {
		fprintf(file, "%zu %zu\n", known, all);
		fclose(file);
	}
}
