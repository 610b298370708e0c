/* The allocators of a library that is not traced. */
#include "foreign.h"

#include <stdlib.h>
#include <sys/mman.h>

void *
foreign_unmarked(size_t size)
{
	static char *next;

	if (next == NULL)
		next = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	next += (size + 15) & ~(size_t)15;
	return next - ((size + 15) & ~(size_t)15);
}

void *
foreign_sized(int flags, size_t count, size_t size)
{
	return foreign_unmarked(count * size + flags);
}

void *
foreign_fresh(size_t size)
{
	return foreign_unmarked(size);
}

void *
foreign_wrapper(size_t size)
{
	return malloc(size);
}

void *
mi_malloc(size_t size)
{
	return foreign_unmarked(size);
}

void
mi_free(void *block)
{
	(void)block;
}
