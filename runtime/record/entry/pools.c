/* What the program's own allocators, and those who call them, tell mtcc. */
#include "state/thread.h"

/* A wrapper may ask for this much more than it was asked for. */
#define HEADER_MAX 64

/* The caller logs these two, so that they cost no more than malloc() does. */
EXPORT void
mtcc_alloc(const void *block, size_t size)
{
	__mtcc_heap.address = (uintptr_t)block;
	__mtcc_heap.size = size;
}

EXPORT void
mtcc_free(const void *block)
{
	(void)block;
}

EXPORT void *
__mtcc_measure_block(void *block, size_t size, size_t is_guess)
{
	struct abi_heap *last = &__mtcc_heap;
	bool is_logged = last->address != 0 &&
	    (is_guess ||
		((uintptr_t)block - last->address <= last->size &&
		    last->size <= size + HEADER_MAX));

	if (block == NULL || is_logged)
		return NULL;
	last->address = (uintptr_t)block;
	last->size = size;
	return block;
}

EXPORT void
__mtcc_pool_call(uint64_t key)
{
	__mtcc_heap.announced = key;
	__mtcc_heap.address = 0;
}

EXPORT size_t
__mtcc_pool_enter(uint64_t key)
{
	bool is_announced = __mtcc_heap.announced == key;

	__mtcc_pool_call(0);
	return !is_announced;
}

EXPORT void *
__mtcc_pool_alloc(void *block, size_t size, void *old, const char *name)
{
	(void)old;
	(void)name;
	if (block != NULL)
		__mtcc_heap.announced = 0;
	return __mtcc_measure_block(block, size, false);
}

EXPORT void
__mtcc_pool_free(void *block, const char *name)
{
	(void)block;
	(void)name;
}
