#include "analysis/check/record_pool.h"

#include <sys/mman.h>

#define CHUNK_BYTES ((size_t)2 << 20) /* The size of a huge page. */

struct record_pool
record_pool_make(size_t size)
{
	return (struct record_pool){.size = size,
	    .chunks = g_ptr_array_new_with_free_func(g_aligned_free),
	    .returned = g_ptr_array_new()};
}

void
record_pool_clear(struct record_pool *pool)
{
	g_ptr_array_unref(pool->chunks);
	g_ptr_array_unref(pool->returned);
}

/* The first chunk has small pages, since a short run would not fill it. */
static void
add_chunk(struct record_pool *pool)
{
	pool->next = g_aligned_alloc(1, CHUNK_BYTES, CHUNK_BYTES);
	pool->end = pool->next + CHUNK_BYTES - CHUNK_BYTES % pool->size;
	if (pool->chunks->len != 0)
		madvise(pool->next, CHUNK_BYTES, MADV_HUGEPAGE);
	g_ptr_array_add(pool->chunks, pool->next);
}

void *
record_pool_take(struct record_pool *pool)
{
	if (pool->returned->len != 0)
		return g_ptr_array_steal_index(
		    pool->returned, pool->returned->len - 1);
	if (pool->next == pool->end)
		add_chunk(pool);
	pool->next += pool->size;
	return pool->next - pool->size;
}

void
record_pool_return(struct record_pool *pool, void *record)
{
	g_ptr_array_add(pool->returned, record);
}
