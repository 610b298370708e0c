/*
 * Takes the place of malloc.c in the archives, where a malloc() would keep the
 * linker from taking libc's own.
 */
#include "base/host.h"

bool
host_sees_blocks(void)
{
	return false;
}
