/*
 * Liveness is propagated backwards from each use to the definitions. A node is
 * two vertices: its body, and then its tail.
 */
#include "record/layout/liveness.h"
#include "record/slice/slice.h"

/* This many values of eight bytes fit well within ABI_SLACK. */
#define LIVE_TERMS_MAX 256

#define EFFORT_BASE 1000000
#define EFFORT_PER_VERTEX 200

struct reference {
	uint32_t slot, vertex;
	bool defines;
};

struct search {
	GPtrArray *nodes;	  /* By vertex / 2. */
	uint32_t *defined, *seen; /* The last slot to mark each vertex. */
	GArray *pending; /* Vertices at whose start the slot is live. */
	int64_t effort;
};

/* `defined` holds, by slot, one more than the last vertex that set it. */
static void
list_step(GArray *references, uint32_t *defined, const struct step *step,
    uint32_t vertex)
{
	for (size_t i = 0; i < G_N_ELEMENTS(step->operands); i++) {
		struct reference use = {step->operands[i].slot, vertex, false};

		if (use.slot >= SLOT_FIRST_TERM &&
		    defined[use.slot] != vertex + 1)
			g_array_append_val(references, use);
	}
	if (step->op < OP_FIRST_EVENT && step->target >= SLOT_FIRST_TERM) {
		struct reference definition = {step->target, vertex, true};

		defined[step->target] = vertex + 1;
		g_array_append_val(references, definition);
	}
}

static gint
definitions_first(gconstpointer a, gconstpointer b)
{
	const struct reference *x = a, *y = b;

	if (x->slot != y->slot)
		return x->slot < y->slot ? -1 : 1;
	return y->defines - x->defines;
}

static GArray *
list_references(const struct layout *layout, GPtrArray *nodes)
{
	GArray *references =
	    g_array_new(false, false, sizeof(struct reference));
	g_autofree uint32_t *defined = g_new0(uint32_t, layout->slot_count);

	FOR_EACH (struct node, node, nodes) {
		unsigned body_count = node->steps->len - node->tail_count;

		for (unsigned i = 0; i < node->steps->len; i++)
			list_step(references, defined,
			    &g_array_index(node->steps, struct step, i),
			    node->vertex + (i >= body_count));
	}
	g_array_sort(references, definitions_first);
	return references;
}

static void
live_at_start(struct search *search, uint32_t slot, uint32_t vertex)
{
	if (search->seen[vertex] == slot)
		return;
	search->seen[vertex] = slot;
	g_array_append_val(search->pending, vertex);
}

static void
live_at_end(struct search *search, uint32_t slot, uint32_t vertex)
{
	search->effort--;
	if (search->defined[vertex] != slot)
		live_at_start(search, slot, vertex);
}

static bool
propagate(struct search *search, struct term *term)
{
	GArray *pending = search->pending;

	for (unsigned i = 0; i < pending->len; i++) {
		uint32_t vertex = g_array_index(pending, uint32_t, i);
		const struct node *node = search->nodes->pdata[vertex / 2];
		struct group *group = node->group;

		if (vertex != node->vertex) {
			live_at_end(search, term->slot, node->vertex);
		} else if (node->parent != NULL) {
			live_at_end(search, term->slot, node->parent->vertex);
		} else {
			if (group->checks)
				g_ptr_array_add(group->live_terms, term);
			FOR_EACH (struct node, source, group->sources)
				live_at_end(
				    search, term->slot, source->vertex + 1);
		}
		if (group->live_terms->len > LIVE_TERMS_MAX ||
		    search->effort < 0)
			return false;
	}
	g_array_set_size(pending, 0);
	return true;
}

static GPtrArray *
number_nodes(const struct layout *layout)
{
	GPtrArray *nodes = g_ptr_array_new();

	FOR_EACH (struct group, group, layout->groups) {
		FOR_EACH (struct node, node, group->nodes) {
			node->vertex = 2 * nodes->len;
			g_ptr_array_add(nodes, node);
		}
	}
	return nodes;
}

bool
liveness_find(struct layout *layout)
{
	g_autoptr(GPtrArray) nodes = number_nodes(layout);
	g_autoptr(GArray) references = list_references(layout, nodes);
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
	g_autofree uint32_t *defined = g_new0(uint32_t, 2 * nodes->len);
	g_autofree uint32_t *seen = g_new0(uint32_t, 2 * nodes->len);
	g_autofree struct term **terms =
	    g_new0(struct term *, layout->slot_count);
	struct search search = {nodes, defined, seen, pending,
	    EFFORT_BASE + EFFORT_PER_VERTEX * 2 * (int64_t)nodes->len};

	FOR_EACH (struct term, term, layout->terms->all)
		if (term->choice != CHOICE_UNUSED)
			terms[term->slot] = term;
	for (unsigned i = 0; i < references->len; i++) {
		struct reference reference =
		    g_array_index(references, struct reference, i);

		if (reference.defines) {
			defined[reference.vertex] = reference.slot;
			continue;
		}
		live_at_start(&search, reference.slot, reference.vertex);
		if (!propagate(&search, terms[reference.slot]))
			return false;
	}
	return true;
}
