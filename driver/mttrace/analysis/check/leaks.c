#include "analysis/check/leaks.h"

#include "analysis/check/heap.h"
#include "input/source_paths.h"
#include "libc_table.h"

/* What is left of the stack of a thread that has ended, below its handle. */
#define DEAD_STACK (UINT64_C(16) << 10)

#define CHUNK_ALIGNMENT 16

struct node {
	uint64_t base,
	    size; /* Copies, so that a search need not visit blocks. */
	const struct block *block;
	struct node *leader; /* The lost block that leads to this one. */
	bool is_reached;
};

struct search {
	struct checker *checker;
	const struct exit_state *exit;
	GArray *nodes[2]; /* By address: the heap's blocks, and the pools'. */
	GPtrArray *pending;
	GArray *dead_stacks; /* Their handles, in order. */
};

/* It also orders rows that start with a word. */
static int
compare_words(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* A pool's block goes when the memory around it does, which the map knows. */
static GArray *
list_live_blocks(struct checker *checker, bool is_pool)
{
	GArray *nodes = g_array_new(false, false, sizeof(struct node));
	struct node node = {0};
	GHashTableIter blocks;

	g_hash_table_iter_init(&blocks, heap_table(checker->heap, is_pool));
	while (g_hash_table_iter_next(&blocks, NULL, (void **)&node.block)) {
		if (node.block->is_freed || node.block->family == MT_MAPPING)
			continue;
		node.base = node.block->base;
		node.size = node.block->size;
		if (!is_pool ||
		    blocks_has(object_map_blocks(checker_objects(checker)),
			node.block->base, MT_POOL, node.block->size))
			g_array_append_val(nodes, node);
	}
	g_array_sort(nodes, compare_words);
	return nodes;
}

/* Of rows that start with a word, the first whose word is not below `key`. */
static size_t
lower_bound(const GArray *rows, size_t row_size, uint64_t key)
{
	size_t low = 0, high = rows->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)(rows->data + middle * row_size) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct node *
node_at(const GArray *nodes, uint64_t address)
{
	size_t next = lower_bound(nodes, sizeof(struct node), address + 1);
	struct node *node =
	    next != 0 ? &g_array_index(nodes, struct node, next - 1) : NULL;

	return node != NULL && address - node->base < MAX(node->size, 1) ?
	    node :
	    NULL;
}

/* With no leader, the node is reachable. */
static void
visit(struct search *search, struct node *node, struct node *leader)
{
	if (node == NULL || node == leader || node->is_reached ||
	    (leader != NULL && node->leader != NULL && node->leader != node))
		return;
	bool is_scanned = node->leader == node;

	node->is_reached = leader == NULL;
	node->leader = leader;
	if (!is_scanned)
		g_ptr_array_add(search->pending, node);
}

static void
follow_pointer(struct search *search, uint64_t value, struct node *leader)
{
	for (size_t i = 0; i < G_N_ELEMENTS(search->nodes); i++)
		visit(search, node_at(search->nodes[i], value), leader);
}

static void
scan_pending(struct search *search, struct node *leader)
{
	const GArray *references = search->exit->references;

	while (search->pending->len != 0) {
		const struct node *node = g_ptr_array_remove_index(
		    search->pending, search->pending->len - 1);
		const struct block *block = node->block;

		for (size_t i = lower_bound(
			 references, sizeof(struct reference), block->base);
		    i < references->len; i++) {
			struct reference word =
			    g_array_index(references, struct reference, i);

			if (word.address - block->base >= block->size)
				break;
			if (block->family == MT_POOL ||
			    node_at(search->nodes[true], word.address) == NULL)
				follow_pointer(search, word.value, leader);
		}
	}
}

static bool
is_on_dead_stack(const struct search *search, uint64_t address)
{
	uint64_t stack_start = search->checker->process->stack_start;
	size_t next =
	    lower_bound(search->dead_stacks, sizeof(uint64_t), address + 1);

	return (search->exit->has_main_returned &&
		   stack_start - address - 1 < MAIN_STACK_REACH) ||
	    (next < search->dead_stacks->len &&
		g_array_index(search->dead_stacks, uint64_t, next) - address <=
		    DEAD_STACK);
}

/* glibc points to a free chunk by the last word of the block before it. */
static bool
is_chunk_pointer(const struct search *search, struct reference word)
{
	const struct node *target = node_at(search->nodes[false], word.value);
	struct place place;

	if (target == NULL || word.value == target->block->base ||
	    word.value % CHUNK_ALIGNMENT != 0 ||
	    word.value + sizeof(uint64_t) <
		target->block->base + target->block->size)
		return false;
	object_map_find(checker_objects(search->checker), word.address, &place);
	return place.object->kind == OBJECT_UNKNOWN;
}

static bool
is_root(const struct search *search, struct reference word)
{
	struct checker *checker = search->checker;
	const struct block *freed;

	if (node_at(search->nodes[false], word.address) != NULL ||
	    node_at(search->nodes[true], word.address) != NULL ||
	    is_on_dead_stack(search, word.address) ||
	    is_chunk_pointer(search, word))
		return false;
	if (!(*byte_states_at(checker->states, word.address) & BYTE_FREED))
		return true;
	freed = heap_block_of(checker, word.address);
	return !checker->heap->is_complete ||
	    (freed != NULL && freed->size >= LARGE_BLOCK);
}

/* The registers of a thread that is still running are not known. */
static bool
may_be_in_registers(const struct search *search, const struct block *block)
{
	const GPtrArray *threads = search->exit->threads->threads;
	uint32_t number = block->allocation.thread;
	const struct lock_thread *thread =
	    number < threads->len ? threads->pdata[number] : NULL;

	return number != search->checker->span->batch->thread &&
	    (thread == NULL || !thread->has_ended);
}

/* A library may hide its pointers, or have freed a block unseen. */
static bool
must_be_freed(const struct search *search, const struct block *block)
{
	const struct checker *checker = search->checker;
	const struct mt_site *site =
	    checker_site(checker, block->allocation.site);

	if (site->owner == NULL || block->is_inherited ||
	    (site->effects & MT_KEPT) ||
	    ((site->effects & MT_USED_INSIDE) &&
		!(libc_effects(site->name) & LIBC_HANDS_OVER)) ||
	    may_be_in_registers(search, block))
		return false;
	if (block->family == MT_POOL)
		return checker->sites.frees_from_pools;
	return checker->process->sees_inner_blocks ||
	    block->opaque_calls == checker->opaque_calls;
}

static void
mark_reachable(struct search *search)
{
	const GArray *references = search->exit->references;

	for (unsigned i = 0; i < references->len; i++) {
		struct reference word =
		    g_array_index(references, struct reference, i);

		if (is_root(search, word))
			follow_pointer(search, word.value, NULL);
	}
	for (size_t n = 0; n < G_N_ELEMENTS(search->nodes); n++) {
		for (unsigned i = 0; i < search->nodes[n]->len; i++) {
			struct node *node =
			    &g_array_index(search->nodes[n], struct node, i);

			if (!must_be_freed(search, node->block))
				visit(search, node, NULL);
		}
	}
	scan_pending(search, NULL);
}

/* A lost block that another lost block points to is charged to that one. */
static void
choose_leaders(struct search *search, GArray *nodes)
{
	for (unsigned i = 0; i < nodes->len; i++) {
		struct node *node = &g_array_index(nodes, struct node, i);

		if (node->is_reached || node->leader != NULL)
			continue;
		node->leader = node;
		g_ptr_array_add(search->pending, node);
		scan_pending(search, node);
	}
}

static struct node *
leader_of(struct node *node)
{
	while (node->leader != node)
		node = node->leader = node->leader->leader;
	return node;
}

static void
report(struct search *search, struct node *node)
{
	const struct block *lost = leader_of(node)->block;
	struct finding_key key = {PROBLEM_LEAK, {object_key(lost->object)}};
	struct finding *finding =
	    g_hash_table_lookup(search->checker->findings->by_key, &key);

	if (!lost->passes)
		return;
	struct finding model = {.problem = PROBLEM_LEAK,
	    .cause = CAUSE_UNREACHABLE,
	    .at = snapshot_of_ref(checker_state(search->checker),
		&lost->allocation,
		(struct mt_event){.address = lost->base,
		    .size = lost->size,
		    .kind = MT_ALLOC}),
	    .object = lost->object,
	    .start = lost->base};

	if (finding == NULL && lost->object != NULL &&
	    lost->object->position != NULL &&
	    !position_is_library(lost->object->position))
		model.position = lost->object->position;
	finding = findings_add(search->checker->findings, key, &model);
	finding->size += node->block->size;
}

void
leaks_find(struct checker *checker, const struct exit_state *exit)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	g_autoptr(GArray) dead_stacks =
	    g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GArray) blocks = list_live_blocks(checker, false);
	g_autoptr(GArray) pool_blocks = list_live_blocks(checker, true);
	struct search search = {
	    checker, exit, {blocks, pool_blocks}, pending, dead_stacks};
	g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);

	/* A later thread may have been given the stack of one that ended. */
	for (unsigned i = exit->threads->threads->len; i-- > 0;) {
		const struct lock_thread *thread =
		    exit->threads->threads->pdata[i];

		if (thread != NULL && thread->handle != 0 &&
		    g_hash_table_add(running, (void *)thread->handle) &&
		    thread->has_ended && i != checker->span->batch->thread)
			g_array_append_val(dead_stacks, thread->handle);
	}
	g_array_sort(dead_stacks, compare_words);
	mark_reachable(&search);
	for (size_t n = 0; n < G_N_ELEMENTS(search.nodes); n++)
		choose_leaders(&search, search.nodes[n]);
	for (size_t n = 0; n < G_N_ELEMENTS(search.nodes); n++)
		for (unsigned i = 0; i < search.nodes[n]->len; i++)
			if (!g_array_index(search.nodes[n], struct node, i)
				.is_reached)
				report(&search,
				    &g_array_index(
					search.nodes[n], struct node, i));
}
