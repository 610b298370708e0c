/* Each function uses the heap in one way, whose figures can be worked out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>

#include <mtcc.h>

#define APART __attribute__((noinline))

static void *volatile kept;
static volatile char sink;

static void *
keep(void *block)
{
	return kept = block;
}

static APART void
churn(void)
{
	for (int i = 0; i < 100; i++)
		free(keep(malloc(10)));
}

static APART void
hold(void)
{
	void *blocks[10];

	for (int i = 0; i < 10; i++)
		blocks[i] = keep(malloc(1000));
	for (int i = 0; i < 10; i++)
		free(blocks[i]);
}

static APART void
leak(void)
{
	for (int i = 0; i < 3; i++)
		keep(malloc(7));
}

static APART void
waste(void)
{
	volatile char *block = keep(malloc(300));

	for (int i = 0; i < 100; i++)
		block[i] = 1;
	for (int i = 0; i < 30; i++)
		sink = block[i];
	free((void *)block);
}

static APART void
grow(void)
{
	char *block = NULL;

	for (size_t size = 16; size <= 64; size *= 2) {
		block = keep(realloc(block, size));
		memset(kept, 0, size);
	}
	free(block);
}

static APART void
hand_over(void)
{
	fd_set *set = keep(calloc(1, sizeof(*set)));

	select(1, set, NULL, NULL, &(struct timeval){0});
	free(set);
}

static APART void
carve(void)
{
	char *arena = keep(malloc(400));

	for (int i = 0; i < 4; i++) {
		mtcc_alloc(arena + 50 * i, 40);
		*(volatile char *)(arena + 50 * i) = 1;
	}
	free(arena);
}

static APART void
map(void)
{
	munmap(
	    mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	    1 << 20);
}

int
main(void)
{
	churn();
	leak();
	hold();
	waste();
	grow();
	hand_over();
	carve();
	map();
	return puts("done") < 0;
}
