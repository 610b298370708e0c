#include "base/pool.h"

#include <search.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/failure.h"

#define BLOCK_SIZE ((size_t)32 << 10)

/* A large pool uses huge pages, since page faults would take most of its time.
 */
#define HUGE_PAGE ((size_t)2 << 20)

struct pool_block {
	struct pool_block *next;
	size_t mapped_size; /* 0 if it is from malloc(). */
	alignas(max_align_t) char bytes[];
};

void
fail_for_memory(void)
{
	fail("out of memory; read fewer traces at once, or free some memory");
}

static struct pool_block *
map_block(size_t size)
{
	struct pool_block *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (block == MAP_FAILED)
		return NULL;
	madvise(block, size, MADV_HUGEPAGE);
	block->mapped_size = size;
	return block;
}

/* Whichever of the old and new blocks has more room is used next. */
static char *
take_from_new_block(struct pool *pool, size_t bytes)
{
	size_t size = MAX(sizeof(struct pool_block) + bytes, BLOCK_SIZE);
	bool is_huge = pool->size + size >= 2 * HUGE_PAGE;
	struct pool_block *block;

	if (is_huge)
		size = roundup(size, HUGE_PAGE);
	if ((block = is_huge ? map_block(size) : calloc(1, size)) == NULL)
		fail_for_memory();
	block->next = pool->blocks;
	pool->blocks = block;
	pool->size += size;
	if (size - sizeof(*block) - bytes > pool->left) {
		pool->next = block->bytes + bytes;
		pool->left = size - sizeof(*block) - bytes;
	}
	return block->bytes;
}

void *
pool_array(struct pool *pool, size_t count, size_t size)
{
	size_t bytes = roundup(MAX(count * size, 1), alignof(max_align_t));

	if (bytes > pool->left)
		return take_from_new_block(pool, bytes);
	pool->next += bytes;
	pool->left -= bytes;
	return pool->next - bytes;
}

char *
pool_string(struct pool *pool, const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	return memcpy(pool_array(pool, length + 1, 1), text, length);
}

void
pool_clear(struct pool *pool)
{
	while (pool->blocks != NULL) {
		struct pool_block *block = pool->blocks;

		pool->blocks = block->next;
		if (block->mapped_size != 0)
			munmap(block, block->mapped_size);
		else
			free(block);
	}
	*pool = (struct pool){.blocks = NULL};
}

void *
array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	size_t grown = MAX(needed, *capacity + *capacity / 2 + 4);
	char *moved = reallocarray(items, grown, size);

	if (moved == NULL)
		fail_for_memory();
	memset(moved + *capacity * size, 0, (grown - *capacity) * size);
	*capacity = grown;
	return moved;
}

static void
keep(void *item)
{
	(void)item;
}

void
tree_clear(void **root)
{
	tdestroy(*root, keep);
	*root = NULL;
}
