/* Uses after a free, bad frees and leaks, of malloc() and of a pool. */
#include "scene.h"

#ifdef __MTCC__
#include <mtcc.h>
#else
#define mtcc_alloc(block, size) ((void)0)
#define mtcc_free(block) ((void)0)
#endif

struct node {
	long key, value;
	struct node *next;
};

static struct node *root;
static char arena[4096];
static size_t arena_used;

static void *
zeros(size_t size)
{
	void *block = calloc(1, size);

	keep(block);
	return block;
}

APART static struct node *
new_list(int length)
{
	struct node *head = NULL;

	for (int i = 0; i < length; i++) {
		/* leak_list leak_cycle leak_tail */
		struct node *node = malloc(sizeof(*node));

		*node = (struct node){i, i, head};
		head = node;
	}
	return head;
}

APART static void
release(void *block)
{
	/* free_twice free_interior free_local */
	/* free_global free_twice_apart */
	free(block);
}

APART static void *
pool_take(size_t size)
{
	void *block = arena + arena_used;

	arena_used += 64;
	mtcc_alloc(block, size);
	return block;
}

APART static void
pool_give(void *block)
{
	mtcc_free(block); /* pool_free_twice */
}

SCENE(freed_load, "use-after-free")
{
	struct node *node = zeros(sizeof(*node));

	if (wrong)
		release(node);
	sink = node->value; /* freed_load */
	if (!wrong)
		release(node);
}

SCENE(freed_store, "use-after-free")
{
	struct node *node = zeros(sizeof(*node)), *other = zeros(sizeof(*node));

	release(node);
	(wrong ? node : other)->next = NULL; /* freed_store */
	keep(other);
	release(other);
}

SCENE(freed_in_list_walk, "use-after-free")
{
	for (struct node *node = new_list(3), *next; node != NULL;
	    node = next) {
		next = node->next;
		release(node);
		keep(node);
		if (wrong)
			next = node->next; /* freed_in_list_walk */
	}
}

SCENE(freed_printed, "use-after-free")
{
	char *name = strdup("a name that is long enough"), out[64];

	release(name);
	/* freed_printed */
	snprintf(out, sizeof(out), "<%s>", wrong ? name + 16 : "");
	keep(out);
}

SCENE(freed_by_realloc, "use-after-free")
{
	long *old = zeros(32), *fence = zeros(32), *items = realloc(old, 4096);

	keep(items);
	sink = (wrong ? old : items)[3]; /* freed_by_realloc */
	free(items);
	free(fence);
}

SCENE(freed_large, "use-after-free")
{
	char *bytes = zeros(1 << 20);

	release(bytes);
	if (wrong)
		sink = (unsigned char)bytes[5000]; /* freed_large */
}

SCENE(freed_and_reused, "use-after-free")
{
	struct node *old = malloc(sizeof(*old)), *new;

	keep(old);
	release(old);
	new = malloc(sizeof(*new));
	keep(new);
	if (wrong)
		old->value = 1; /* freed_and_reused */
	keep(new);
	release(new);
}

APART static void
point_to_local(int **result)
{
	static int lasting = 1;
	int local[4] = {1};

	keep(local);
	*result = wrong ? local : &lasting;
}

SCENE(local_after_return, "use-after-free")
{
	int *pointer;

	point_to_local(&pointer);
	sink = *pointer; /* local_after_return */
}

SCENE(local_after_scope, "use-after-free")
{
	int outer = 1, *volatile pointer = &outer;

	if (wrong) {
		int inner = 2;

		pointer = &inner;
		keep(pointer);
	}
	sink = *pointer; /* local_after_scope */
}

SCENE(free_twice, "bad-free")
{
	void *block = zeros(24);

	release(block);
	release(wrong ? block : NULL);
}

SCENE(free_twice_apart, "bad-free")
{
	void *blocks[12];

	for (int i = 0; i < 12; i++)
		blocks[i] = zeros(24);
	for (int i = 0; i < 12; i++)
		release(blocks[i]);
	release(wrong ? blocks[9] : NULL);
}

SCENE(free_interior, "bad-free")
{
	release((char *)zeros(64) + 16 * wrong);
}

SCENE(free_local, "bad-free")
{
	long local[8] = {0};

	release(wrong ? local + 2 : zeros(8));
}

SCENE(free_global, "bad-free")
{
	release(wrong ? arena + 64 : zeros(8));
}

SCENE(free_then_realloc, "bad-free")
{
	void *block = zeros(24);

	if (wrong)
		release(block);
	root = realloc(block, 4000); /* free_then_realloc */
	keep(&root);
}

SCENE(leak_block, "leak")
{
	char *block = malloc(100); /* leak_block */

	keep(block);
	if (!wrong)
		free(block);
}

SCENE(leak_overwritten, "leak")
{
	root = malloc(sizeof(*root)); /* leak_overwritten */
	keep(&root);
	if (wrong)
		root = malloc(sizeof(*root));
	keep(&root);
}

SCENE(leak_strdup, "leak")
{
	char *copy = strdup("text"); /* leak_strdup */

	keep(copy);
	free(wrong ? NULL : copy);
}

SCENE(leak_list, "leak")
{
	root = new_list(5);
	keep(&root);
	if (wrong)
		root = NULL;
}

SCENE(leak_cycle, "leak")
{
	struct node *list = new_list(2);

	list->next->next = list;
	root = wrong ? NULL : list;
	keep(&root);
}

SCENE(leak_tail, "leak")
{
	struct node *list = new_list(2);

	root = wrong ? NULL : list->next;
	release(list);
	keep(&root);
}

/* A pointer into a block keeps it reachable. */
SCENE(leak_interior, "leak")
{
	char *block = malloc(100); /* leak_interior */

	keep(block);
	escaped = wrong ? NULL : block + 40;
}

APART static void
lose_block(void)
{
	keep(malloc(48)); /* leak_at_exit_call */
}

/* The frames below exit() are still live. */
SCENE(leak_at_exit_call, "leak")
{
	char *volatile held = malloc(100);

	keep(held);
	if (wrong)
		lose_block();
	exit(0);
}

SCENE(pool_overrun, "overrun")
{
	char *first = pool_take(20), *second = pool_take(20);

	first[19 + wrong] = 1; /* pool_overrun */
	pool_give(first);
	pool_give(second);
}

SCENE(pool_freed, "use-after-free")
{
	struct node *node = pool_take(sizeof(*node));

	node->key = 1;
	pool_give(node);
	if (wrong)
		sink = node->key; /* pool_freed */
}

SCENE(pool_free_twice, "bad-free")
{
	void *block = pool_take(20);

	pool_give(block);
	if (wrong)
		pool_give(block);
}
