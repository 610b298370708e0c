/*
 * The nodes are those of a context tree, where a node's `site` is its function
 * and its `caller` is the number of its variant. A variant is a node for
 * particular arguments, and variant 0 takes all others.
 */
#include "analysis/flow/call_tree.h"

#include "base/fingerprint.h"
#include "base/text.h"

#define MAX_VARIANTS 8 /* Of one function, in the whole tree. */
#define VARIOUS "..."

struct node {
	struct call_node shown;
	/* Itself, or for a recursive call the ancestor that it repeats. */
	struct context *home;
	struct context *next_variant;
	struct context *first_child, *last_child, *sibling;
	uint64_t arguments, result; /* Fingerprints of the first call's. */
	bool has_arguments, has_result;
};

struct builder {
	struct call_tree tree;
	const bool *site_passes;
	struct context_tree *contexts;
	struct context *root;
	GHashTable *variants; /* How many each function has. */
	GStringChunk *texts;
};

static struct node *
node_of(struct context *context)
{
	return (struct node *)context->data;
}

static struct context *
add_node(struct builder *builder, struct context *parent, uint32_t function,
    uint32_t variant)
{
	struct context *child =
	    context_child(builder->contexts, parent, function, variant);
	struct node *node = node_of(child);

	node->shown =
	    (struct call_node){.function = function, .depth = parent->depth};
	node->home = child;
	for (struct context *up = parent; variant == 0 && up != builder->root;
	    up = up->parent) {
		if (up->site == function && up->caller == 0) {
			node->home = up;
			node->shown.is_recursion = true;
			break;
		}
	}
	return child;
}

/* A node takes its place among its siblings when it is first used. */
static void
use_node(struct context *child)
{
	struct node *parent = node_of(child->parent);

	if (node_of(child)->sibling != NULL || parent->last_child == child)
		return;
	if (parent->last_child == NULL)
		parent->first_child = child;
	else
		node_of(parent->last_child)->sibling = child;
	parent->last_child = child;
}

/* Returns NULL if the tree is full. */
static struct context *
child_of(struct builder *builder, struct context *parent, uint32_t function)
{
	struct context *child =
	    context_find(builder->contexts, parent, function, 0);

	if (child != NULL)
		return child;
	if (builder->contexts->nodes->len <= CALL_TREE_MAX_NODES)
		return add_node(builder, parent, function, 0);
	builder->tree.overflowed = true;
	return NULL;
}

/* The variant for some arguments, or `general` if there is room for none. */
static struct context *
variant_of(struct builder *builder, struct context *general, uint64_t arguments)
{
	void *function = GUINT_TO_POINTER(general->site);
	struct context **link = &node_of(general)->next_variant;
	unsigned count;

	for (; *link != NULL; link = &node_of(*link)->next_variant)
		if (node_of(*link)->arguments == arguments)
			return *link;
	count =
	    GPOINTER_TO_UINT(g_hash_table_lookup(builder->variants, function));
	if (count == MAX_VARIANTS)
		return general;
	g_hash_table_insert(
	    builder->variants, function, GUINT_TO_POINTER(count + 1));
	return *link =
		   add_node(builder, general->parent, general->site, count + 1);
}

static struct context *
note_arguments(struct builder *builder, struct context *general,
    const struct call_step *step)
{
	const struct mt_batch *batch = step->span->batch;
	struct context *variant;
	struct mt_value value;
	struct node *node;
	uint64_t key = 0;

	for (size_t n = 0; mt_operand(batch, step->event, n, &value); n++)
		key = fingerprint(key, value.bytes, value.size);
	node = node_of(variant = variant_of(builder, general, key));
	if (!node->has_arguments) {
		g_autoptr(GString) text = g_string_new(NULL);

		text_arguments(text, batch, step->event);
		node->shown.arguments =
		    g_string_chunk_insert(builder->texts, text->str);
		node->arguments = key;
		node->has_arguments = true;
	} else if (node->arguments != key) {
		node->shown.arguments = VARIOUS;
	}
	return variant;
}

static void
note_result(
    struct builder *builder, struct node *node, const struct call_step *step)
{
	struct mt_value value;
	bool is_known = step->event != NULL &&
	    step->event->flags & MT_HAS_DATA &&
	    mt_result(step->span->batch, step->event, &value);
	uint64_t key = is_known ? fingerprint(0, value.bytes, value.size) : 0;

	if (!node->has_result && is_known) {
		g_autoptr(GString) text = g_string_new(NULL);

		text_value(text, &value);
		node->shown.result =
		    g_string_chunk_insert(builder->texts, text->str);
	} else if (node->has_result && node->result != key) {
		node->shown.result = VARIOUS;
	}
	node->result = key;
	node->has_result = true;
}

/* A call that has no node of its own goes by its caller's. */
static void
begin_call(void *data, const struct call_step *step)
{
	struct builder *builder = data;
	struct call *call = step->call;
	struct context *above =
	    step->parent == NULL ? builder->root : step->parent->data;
	struct context *child = builder->site_passes[call->site] ?
	    child_of(builder, node_of(above)->home, call->function) :
	    NULL;

	if (child == NULL) {
		call->data = above;
		call->is_counted = false;
		return;
	}
	if (call->is_counted && step->event->flags & MT_HAS_DATA)
		child = note_arguments(builder, child, step);
	use_node(child);
	node_of(child)->shown.calls += call->is_counted;
	call->data = child;
}

static void
charge(const struct builder *builder, struct context *context, uint32_t site,
    struct times times)
{
	struct call_node *home = &node_of(node_of(context)->home)->shown;

	times_add(&home->total, times);
	if (builder->site_passes[site])
		times_add(&home->self, times);
}

static void
end_call(void *builder, const struct call_step *step)
{
	const struct call *call = step->call;

	charge(builder, call->data, call->site, call->self);
	if (call->is_counted)
		note_result(builder, node_of(call->data), step);
}

static void
add_wait(void *builder, const struct call_wait *wait)
{
	charge(builder, wait->data, wait->site,
	    (struct times){.wait_ns = wait->ns});
}

static void
add_up(const GPtrArray *contexts)
{
	for (size_t i = contexts->len; i-- > 1;) {
		struct context *context = contexts->pdata[i];
		struct call_node *node = &node_of(context)->shown;
		struct call_node *parent = &node_of(context->parent)->shown;

		node->total_calls += node->calls;
		parent->total_calls += node->total_calls;
		times_add(&parent->total, node->total);
	}
}

static struct context *
next_in_order(struct context *context)
{
	if (node_of(context)->first_child != NULL)
		return node_of(context)->first_child;
	while (context != NULL && node_of(context)->sibling == NULL)
		context = context->parent;
	return context == NULL ? NULL : node_of(context)->sibling;
}

struct call_tree *
call_tree_new(struct session *session, struct groups *functions)
{
	static const struct call_visitor visitor = {
	    .begin = begin_call, .end = end_call, .wait = add_wait};
	struct builder *builder = g_new(struct builder, 1);

	*builder = (struct builder){.tree.nodes = g_ptr_array_new(),
	    .site_passes = session->site_passes,
	    .contexts = context_tree_new(sizeof(struct node)),
	    .variants = g_hash_table_new(NULL, NULL),
	    .texts = g_string_chunk_new(4096)};
	builder->root = context_child(builder->contexts, NULL, 0, 0);
	node_of(builder->root)->home = builder->root;
	analysis_run(
	    session, call_walk_new(session, functions, &visitor, builder));
	add_up(builder->contexts->nodes);
	for (struct context *at = builder->root; (at = next_in_order(at));) {
		struct call_node *node = &node_of(at)->shown;

		if (node->total_calls != 0 || node->total.ns != 0)
			g_ptr_array_add(builder->tree.nodes, node);
	}
	return &builder->tree;
}

void
call_tree_free(struct call_tree *tree)
{
	struct builder *builder = (struct builder *)tree;

	g_ptr_array_unref(tree->nodes);
	context_tree_free(builder->contexts);
	g_hash_table_unref(builder->variants);
	g_string_chunk_free(builder->texts);
	g_free(builder);
}

static int
heavier_first(const void *first, const void *second)
{
	const struct call_node *a = *(void *const *)first,
			       *b = *(void *const *)second;

	if (a->total.ns != b->total.ns)
		return a->total.ns < b->total.ns ? 1 : -1;
	return (a->total_calls < b->total_calls) -
	    (a->total_calls > b->total_calls);
}

/* No node outweighs its parent, and the sort is stable. */
GPtrArray *
call_tree_heaviest(const struct call_tree *tree, size_t count)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_copy(tree->nodes, NULL, NULL);
	g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
	GPtrArray *nodes = g_ptr_array_new();

	g_ptr_array_sort(sorted, heavier_first);
	for (size_t i = 0; i < MIN(count, sorted->len); i++)
		g_hash_table_add(chosen, sorted->pdata[i]);
	for (size_t i = 0; i < tree->nodes->len; i++)
		if (g_hash_table_contains(chosen, tree->nodes->pdata[i]))
			g_ptr_array_add(nodes, tree->nodes->pdata[i]);
	return nodes;
}
