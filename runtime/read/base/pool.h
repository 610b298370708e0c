/* Allocation that calls fail() when there is no memory. New bytes are zero. */
#ifndef READ_POOL_H
#define READ_POOL_H

#include <stddef.h>

/* Objects that are freed together. All zeros is an empty pool. */
struct pool {
	struct pool_block *blocks;
	char *next;
	size_t left, size;
};

void *pool_array(struct pool *, size_t count, size_t size);
char *pool_string(struct pool *, const char *, size_t limit);
void pool_clear(struct pool *);

#define POOL_NEW(pool, type, count) \
	((type *)pool_array(pool, count, sizeof(type)))

#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define VECTOR_RESERVE(vector, needed)                                         \
	do {                                                                   \
		if ((needed) > (vector)->capacity)                             \
			(vector)->items =                                      \
			    (__typeof__((vector)->items))array_grow(           \
				(void *)(vector)->items, &(vector)->capacity,  \
				needed, sizeof(__typeof__(*(vector)->items))); \
	} while (0)

#define VECTOR_PUSH(vector, ...)                                  \
	do {                                                      \
		VECTOR_RESERVE(vector, (vector)->count + 1);      \
		(vector)->items[(vector)->count++] = __VA_ARGS__; \
	} while (0)

#define VECTOR_CLEAR(vector)                              \
	do {                                              \
		free((void *)(vector)->items);            \
		(vector)->items = NULL;                   \
		(vector)->count = (vector)->capacity = 0; \
	} while (0)

/* Empties a tsearch(3) tree whose items are in a pool. */
void tree_clear(void **root);

_Noreturn void fail_for_memory(void);

#endif
