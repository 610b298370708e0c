/*
 * Finds the loops of a function's flow graph, by Havlak's method. Blocks are
 * numbered by a depth-first search. An edge back to an ancestor makes that a
 * header. From the last header to the first, the blocks that lead to such an
 * edge are gathered into the loop, which then stands for them all.
 */
#include <stdlib.h>

#include "plan/program.h"

#define NONE UINT32_MAX

struct node {
	uint32_t number, end; /* Its descendants have numbers up to `end`. */
	uint32_t exits;	      /* The first of its edges not yet followed. */
	uint32_t entries, back_edges; /* Lists of the edges that lead here. */
	uint32_t parent;	      /* In the search. */
	uint32_t leader; /* A header that stands for it, or itself. */
	uint32_t header; /* Of the innermost loop that is not its own. */
};

struct search {
	const struct mt_function *function;
	struct node *nodes;
	uint32_t *next;	   /* Links each edge to the next in its list. */
	uint32_t *order;   /* The reachable blocks, by number. */
	uint32_t *pending; /* Blocks whose entries have yet to be followed. */
	uint32_t reached, pending_count;
};

static uint32_t
source_of(const struct search *s, uint32_t edge)
{
	return s->function->edges[edge].from - s->function->blocks;
}

static uint32_t
target_of(const struct search *s, uint32_t edge)
{
	return s->function->edges[edge].to - s->function->blocks;
}

static void
link_edge(struct search *s, uint32_t *list, uint32_t edge)
{
	s->next[edge] = *list;
	*list = edge;
}

static uint32_t
unlink_edge(struct search *s, uint32_t *list)
{
	uint32_t edge = *list;

	*list = s->next[edge];
	return edge;
}

static void
reach(struct search *s, uint32_t block, uint32_t parent)
{
	s->nodes[block].number = s->reached;
	s->nodes[block].parent = parent;
	s->order[s->reached++] = block;
}

/* Moves each reachable edge from its source's list to one of its target's. */
static void
search_graph(struct search *s)
{
	reach(s, 0, NONE);
	for (uint32_t block = 0; block != NONE;) {
		struct node *node = &s->nodes[block];

		if (node->exits == NONE) {
			node->end = s->reached;
			block = node->parent;
			continue;
		}
		uint32_t edge = unlink_edge(s, &node->exits);
		struct node *to = &s->nodes[target_of(s, edge)];
		bool is_open = to->number != NONE && to->end == NONE;

		link_edge(s, is_open ? &to->back_edges : &to->entries, edge);
		if (to->number == NONE) {
			reach(s, target_of(s, edge), block);
			block = target_of(s, edge);
		}
	}
}

static uint32_t
leader_of(struct search *s, uint32_t block)
{
	while (s->nodes[block].leader != block) {
		struct node *node = &s->nodes[block];

		node->leader = s->nodes[node->leader].leader;
		block = node->leader;
	}
	return block;
}

/* An edge that enters the loop from the side counts as one to its header. */
static void
follow_edge(struct search *s, uint32_t header, uint32_t edge)
{
	uint32_t block = leader_of(s, source_of(s, edge));
	struct node *node = &s->nodes[block], *head = &s->nodes[header];

	if (node->number < head->number || node->number >= head->end) {
		link_edge(s, &head->entries, edge);
	} else if (block != header) {
		node->leader = node->header = header;
		s->pending[s->pending_count++] = block;
	}
}

static void
gather_loop(struct search *s, uint32_t header)
{
	for (uint32_t edge = s->nodes[header].back_edges; edge != NONE;
	    edge = s->next[edge])
		follow_edge(s, header, edge);
	while (s->pending_count != 0) {
		struct node *node = &s->nodes[s->pending[--s->pending_count]];

		while (node->entries != NONE)
			follow_edge(s, header, unlink_edge(s, &node->entries));
	}
}

/* Clang puts the branch back to the top at the loop's keyword. */
static struct mt_loop *
new_loop(const struct search *s, uint32_t header, const struct mt_loop *parent)
{
	const struct function *function = (const struct function *)s->function;
	const struct mt_edge *back =
	    &s->function->edges[s->nodes[header].back_edges];
	struct mt_loop *loop = malloc(sizeof(*loop));

	if (loop != NULL)
		*loop = (struct mt_loop){.header = back->to,
		    .parent = parent,
		    .position = function->sites[back->site - s->function->site]
			.about.position,
		    .depth = parent == NULL ? 1 : parent->depth + 1,
		    .register_names = ""};
	return loop;
}

static void
add_compiler_notes(const struct function *function, struct mt_loops *loops)
{
	const struct tables *t = &function->plan;

	for (uint32_t i = 0; i < t->count[PLAN_LOOPS]; i++) {
		const struct plan_loop *row = &t->loops[i];
		struct mt_loop *loop =
		    (struct mt_loop *)loops->by_block[row->header];

		if (loop == NULL ||
		    loop->header != &function->about.blocks[row->header])
			continue;
		if (row->position != PLAN_NONE)
			loop->position =
			    &function->unit->positions[row->position];
		loop->is_described = true;
		loop->is_widened = row->is_widened != 0;
		loop->register_count = row->register_count;
		loop->register_names = tables_text(t, row->register_names);
	}
}

/* A header is numbered before the rest of its loop. */
static bool
list_loops(const struct search *s, struct mt_loops *loops)
{
	const struct mt_loop **all = (const struct mt_loop **)loops->loops;
	const struct mt_loop **by_block =
	    (const struct mt_loop **)loops->by_block;

	for (uint32_t i = 0; i < s->reached; i++) {
		uint32_t block = s->order[i], header = s->nodes[block].header;

		by_block[block] = header == NONE ? NULL : by_block[header];
		if (s->nodes[block].back_edges == NONE)
			continue;
		struct mt_loop *loop = new_loop(s, block, by_block[block]);

		if (loop == NULL)
			return false;
		loop->index = loops->count;
		by_block[block] = all[loops->count++] = loop;
	}
	return true;
}

static bool
find_loops(struct search *s, struct mt_loops *loops)
{
	for (uint32_t i = 0; i < s->function->block_count; i++)
		s->nodes[i] =
		    (struct node){NONE, NONE, NONE, NONE, NONE, NONE, i, NONE};
	for (uint32_t edge = s->function->edge_count; edge-- > 0;)
		link_edge(s, &s->nodes[source_of(s, edge)].exits, edge);
	search_graph(s);
	for (uint32_t i = s->reached; i-- > 0;)
		gather_loop(s, s->order[i]);
	return list_loops(s, loops);
}

struct mt_loops *
mt_find_loops(const struct mt_function *function)
{
	size_t count = function->block_count;
	struct mt_loops *loops =
	    calloc(1, sizeof(*loops) + 2 * count * sizeof(void *));
	struct search s = {.function = function,
	    .nodes = calloc(count, sizeof(struct node)),
	    .next = calloc(function->edge_count + 2 * count, sizeof(uint32_t))};
	bool is_done = loops != NULL && s.nodes != NULL && s.next != NULL;

	if (is_done) {
		s.order = s.next + function->edge_count;
		s.pending = s.order + count;
		loops->loops = (const struct mt_loop **)(loops + 1);
		loops->by_block = loops->loops + count;
		is_done = find_loops(&s, loops);
	}
	free(s.nodes);
	free(s.next);
	if (!is_done) {
		mt_free_loops(loops);
		return NULL;
	}
	add_compiler_notes((const struct function *)function, loops);
	return loops;
}

void
mt_free_loops(struct mt_loops *loops)
{
	for (size_t i = 0; loops != NULL && i < loops->count; i++)
		free((void *)loops->loops[i]);
	free(loops);
}
