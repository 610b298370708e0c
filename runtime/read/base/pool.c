#include "base/pool.h"

#include <search.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/failure.h"

#define BLOCK_SIZE ((size_t)32 << 10)

struct pool_block {
	struct pool_block *next;
	alignas(max_align_t) char bytes[];
};

void
fail_for_memory(void)
{
	fail("out of memory; read fewer traces at once, or free some memory");
}

static char *
add_block(struct pool *pool, size_t size)
{
	struct pool_block *block = calloc(1, sizeof(*block) + size);

	if (block == NULL)
		fail_for_memory();
	block->next = pool->blocks;
	pool->blocks = block;
	return block->bytes;
}

void *
pool_array(struct pool *pool, size_t count, size_t size)
{
	size_t bytes = roundup(MAX(count * size, 1), alignof(max_align_t));

	if (bytes > BLOCK_SIZE / 4)
		return add_block(pool, bytes);
	if (bytes > pool->left) {
		pool->next = add_block(pool, BLOCK_SIZE);
		pool->left = BLOCK_SIZE;
	}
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
