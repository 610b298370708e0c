/*
 * Gets memory in every way that mtcc knows. A comment that starts with "=>" has
 * the blocks that are allocated on its line, and the stores that poke() makes
 * to them.
 */
#define _GNU_SOURCE
#include <alloca.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <mtcc.h>

#include "foreign.h"

#define APART __attribute__((noinline))
#define ANONYMOUS(size)                                                       \
	mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, \
	    -1, 0)

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;
static volatile int eight = 8;
static volatile char sink;

static APART void *
poke(void *byte)
{
	*(volatile char *)byte = 0;
	return kept = byte;
}

static APART void
peek(const void *byte)
{
	sink = *(const volatile char *)byte;
}

static struct {
	void *(*volatile get)(size_t);
	void *(*volatile grow)(void *, size_t);
	void (*volatile put)(void *);
} table = {malloc, realloc, free};

static APART void
through_pointers(void)
{
	void *block = poke(table.get(8)); /* => 1 1 */

	table.put(poke(table.grow(block, 4000))); /* => 1 1 */
}

static APART void
inside_libc(void)
{
	FILE *file = fmemopen("some text\n", 10, "r");
	char *text = NULL;
	size_t size = 0;

	setvbuf(file, NULL, _IONBF, 0);
	if (getline(&text, &size, file) > 0) /* => 1 1 */
		free(poke(text));
	if (asprintf(&text, "%d", eight) > 0)
		free(poke(text));
	free(poke(strdup("text"))); /* => 1 1 */
	fclose(file);
}

static APART void
in_a_library(void)
{
	poke(foreign_sized(0, 3, 5) + 14); /* => 1 1 */
	poke(foreign_fresh(9) + 8);	   /* => 1 1 */
	free(poke(foreign_wrapper(9)));	   /* => 1 1 */
	mi_free(poke(mi_malloc(9)));	   /* => 1 1 */
	poke(foreign_unmarked(9));	   /* => 1 1 */
}

static APART void
resized(void)
{
	char *block = malloc(20); /* => 1 3 */
	void *aligned;

	poke(block);
	kept = realloc(block, too_much);
	poke(block);
	poke(block + malloc_usable_size(block) - 1);
	free(block);
	if (posix_memalign(&aligned, 64, 8) == 0) /* => 1 1 */
		free(poke(aligned));
}

static APART void
mapped(void)
{
	size_t page = getpagesize();
	char *pages = ANONYMOUS(5 * page); /* => 1 2 */

	munmap(pages, page);
	munmap(pages + 2 * page, page);
	poke(pages + page);
	poke(pages + 4 * page);
	poke(mremap(pages + page, page, 9 * page, MREMAP_MAYMOVE)); /* => 1 1 */
}

struct pool {
	char *next;
};

static void *
pool_get(struct pool *pool, size_t size)
{
	return (pool->next += size) - size;
}

static APART void
pool_put(struct pool *pool, void *block)
{
	kept = pool;
	kept = block;
}

static void *
arena_get(struct pool *pool, size_t size)
{
	mtcc_alloc(pool->next, size);
	return (pool->next += size) - size;
}

static APART void
nested(void)
{
	char *memory = malloc(1000); /* => 1 2 */
	struct pool outer = {memory}, inner;
	char *block = pool_get(&outer, 100); /* => 1 1 */

	pool_put(&outer, poke(block));
	poke(block);
	poke(memory + 999);
	inner.next = pool_get(&outer, 200); /* => 1 1 */
	poke(inner.next + 199);
	for (int i = 0; i < eight; i++)
		poke(arena_get(&inner, eight)); /* => 8 8 */
	free(memory);
}

static APART void *
try_get(size_t size)
{
	return kept = malloc((size + 15) & ~(size_t)15);
}

static inline void *
must_get(size_t size)
{
	void *block = try_get(size);

	if (block == NULL)
		abort();
	return block;
}

static APART void *
get_words(size_t count)
{
	return kept = must_get(count * sizeof(long)); /* => 1 1 */
}

static APART size_t
round_up(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

static size_t (*volatile rounding)(size_t) = round_up;

static APART void *
get_rounded(size_t size)
{
	return kept = malloc(rounding(size));
}

/* These always get one size, so the optimiser removes their parameters. */
static APART void *
get_same_inner(size_t size)
{
	return kept = malloc(size);
}

static APART void *
get_same(size_t size)
{
	return kept = get_same_inner(size);
}

static APART void
wrapped(void)
{
	free(poke(get_rounded(eight))); /* => 1 1 */
	free(poke(get_same(72)));	/* => 1 1 */
	free(poke(get_same(72)));	/* => 1 1 */
	free(poke(must_get(100)));	/* => 1 1 */
	free(poke(must_get(eight)));	/* => 1 1 */
	free(poke(get_words(eight)));
}

static APART void climb(int depth);

static APART void
branch(int depth)
{
	free(poke(malloc(8))); /* => 63 63 */
	climb(depth - 1);
	climb(depth - 1);
	sink = 0;
}

static APART void
climb(int depth)
{
	if (depth > 0)
		branch(depth);
	sink = 0;
}

static APART void
inherited(void)
{
	char *block = malloc(8); /* => 1 1 */

	if (fork() == 0)
		_exit(poke(block) == NULL);
	wait(NULL);
	free(block);
}

static _Thread_local long tally;

static void *
count(void *result)
{
	peek(&tally);
	return result;
}

static APART void
variables(const char *program)
{
	char varying[eight];
	pthread_t thread;

	peek(varying);
	peek(alloca(eight));
	peek("a literal");
	peek(program);
	peek(stdin);
	peek(strerror(eight));
	peek(gmtime(&(time_t){0}));
	peek(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(program, O_RDONLY), 0));
	count(NULL);
	pthread_create(&thread, NULL, count, NULL);
	pthread_join(thread, NULL);
}

int
main(int argc, char **argv)
{
	through_pointers();
	inside_libc();
	in_a_library();
	resized();
	mapped();
	nested();
	wrapped();
	climb(6);
	inherited();
	variables(argv[argc - 1]);
	return 0;
}
