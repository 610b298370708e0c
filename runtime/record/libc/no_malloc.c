/*
 * Takes the place of malloc.c in the archives, where a malloc() would keep the
 * linker from taking libc's own. These stay private to the runtime.
 */
#include "base/host.h"

static void
never_called(void)
{
	__builtin_trap();
}

/* LZ4 refers to these, but is given all the memory that it needs. */
__attribute__((alias("never_called"))) void malloc(void), calloc(void),
    free(void);

bool
host_sees_blocks(void)
{
	return false;
}
