/*
 * Writes the first accesses to pcs.bin, for decode_pcs in hooks.bash. Under
 * Lackey, making text of them here would log gigabytes.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <mtcc.h>

/* The program is ended after so many. */
enum { ACCESSES_MAX = 1 << 18 };

static struct access {
	uintptr_t pc, address, offset_in_file, is_write;
} accesses[ACCESSES_MAX];
static size_t count;

void
on_access(const void *address, const struct mtcc_site *site)
{
	static Dl_info file;
	const void *pc = mtcc_site_pc(site);

	if (count == ACCESSES_MAX)
		exit(0);
	if (file.dli_fbase == NULL && pc != NULL)
		dladdr(pc, &file);
	accesses[count++] = (struct access){(uintptr_t)pc, (uintptr_t)address,
	    (uintptr_t)pc - (uintptr_t)file.dli_fbase, site->is_write};
}

__attribute__((destructor)) static void
write_accesses(void)
{
	FILE *file = fopen("pcs.bin", "w");

	if (file != NULL) {
		fwrite(accesses, sizeof(*accesses), count, file);
		fclose(file);
	}
}
