#include "analysis/flow/call_tree.h"

#include "analysis/flow/call_walk.h"
#include "base/text.h"

/* A variant is a node for particular arguments. Each function has this many. */
#define MAX_VARIANTS 8

#define VARIOUS "..."

struct node {
	struct call_node shown;
	struct node *parent, *first_child, *last_child, *sibling;
	struct node
	    *home; /* Takes its time and callees: itself, or an ancestor. */
	struct node *variants;	     /* The next of this function and parent. */
	struct node *recent;	     /* The child that was last looked up. */
	GString *arguments, *result; /* The bytes of the first call's. */
	bool is_variant;
};

struct builder {
	const bool *site_passes;
	struct node root;
	GPtrArray *nodes; /* Parents before their children. */
	GHashTable
	    *children;	   /* All but the variants, by parent and function. */
	uint8_t *variants; /* How many each function has. */
	bool overflowed;
	GString *bytes;
};

static unsigned
node_hash(const void *key)
{
	const struct node *node = key;

	return g_direct_hash(node->parent) * 31 + node->shown.function;
}

static int
node_equal(const void *first, const void *second)
{
	const struct node *a = first, *b = second;

	return a->parent == b->parent && a->shown.function == b->shown.function;
}

static void
node_free(void *data)
{
	struct node *node = data;

	g_free(node->shown.arguments);
	g_free(node->shown.result);
	if (node->arguments != NULL)
		g_string_free(node->arguments, true);
	if (node->result != NULL)
		g_string_free(node->result, true);
	g_free(node);
}

static struct node *
node_new(struct builder *builder, struct node *parent, uint32_t function)
{
	struct node *node = g_new0(struct node, 1);

	node->parent = parent;
	node->home = node;
	node->shown.function = function;
	if (parent != &builder->root) {
		node->shown.parent = &parent->shown;
		node->shown.depth = parent->shown.depth + 1;
	}
	g_ptr_array_add(builder->nodes, node);
	return node;
}

/* A node takes its place among its siblings when it is first used. */
static struct node *
use_node(struct node *node)
{
	struct node *parent = node->parent;

	if (node->sibling != NULL || parent->last_child == node)
		return node;
	if (parent->last_child == NULL)
		parent->first_child = node;
	else
		parent->last_child->sibling = node;
	return parent->last_child = node;
}

static void
find_home(struct node *node)
{
	for (struct node *up = node->parent; up->parent != NULL;
	    up = up->parent) {
		if (up->shown.function == node->shown.function &&
		    !up->is_variant) {
			node->home = up;
			node->shown.is_recursion = true;
			return;
		}
	}
}

/* Returns NULL if the tree is full. */
static struct node *
child_of(struct builder *builder, struct node *parent, uint32_t function)
{
	struct node *child = parent->recent;

	if (child != NULL && child->shown.function == function)
		return child;
	child = g_hash_table_lookup(builder->children,
	    &(struct node){.shown.function = function, .parent = parent});
	if (child == NULL && builder->nodes->len >= CALL_TREE_MAX_NODES) {
		builder->overflowed = true;
		return NULL;
	}
	if (child == NULL) {
		child = node_new(builder, parent, function);
		find_home(child);
		g_hash_table_add(builder->children, child);
	}
	return parent->recent = child;
}

/* Values are compared as bytes, which is far quicker than printing them. */
static const GString *
bytes_of(struct builder *builder, const struct call_step *step, bool result)
{
	GString *bytes = g_string_truncate(builder->bytes, 0);
	struct mt_value value;

	if (!result) {
		for (size_t n = 0;
		    mt_operand(step->span->batch, step->event, n, &value); n++)
			text_append(
			    bytes, (const char *)value.bytes, value.size);
	} else if (step->event != NULL &&
	    mt_result(step->span->batch, step->event, &value)) {
		text_append(bytes, (const char *)value.bytes, value.size);
	}
	return bytes;
}

/* Returns true for the first call's values, which the caller then prints. */
static bool
note_values(GString **first, char **shown, const GString *bytes)
{
	if (*first == NULL) {
		*first = g_string_new_len(bytes->str, (gssize)bytes->len);
		return true;
	}
	if (!g_string_equal(*first, bytes) && g_strcmp0(*shown, VARIOUS) != 0) {
		g_free(*shown);
		*shown = g_strdup(VARIOUS);
	}
	return false;
}

/* The variant for these arguments, or `general` if there is room for none. */
static struct node *
variant_of(
    struct builder *builder, struct node *general, const GString *arguments)
{
	uint32_t function = general->shown.function;
	struct node **link = &general->variants;

	for (; *link != NULL; link = &(*link)->variants)
		if (g_string_equal((*link)->arguments, arguments))
			return *link;
	if (builder->variants[function] == MAX_VARIANTS)
		return general;
	builder->variants[function]++;
	*link = node_new(builder, general->parent, function);
	(*link)->is_variant = true;
	return *link;
}

static struct node *
note_arguments(
    struct builder *builder, struct node *general, const struct call_step *step)
{
	const GString *bytes = bytes_of(builder, step, false);
	struct node *node = variant_of(builder, general, bytes);

	if (note_values(&node->arguments, &node->shown.arguments, bytes)) {
		GString *text = g_string_new(NULL);

		text_arguments(text, step->span->batch, step->event);
		node->shown.arguments = g_string_free(text, false);
	}
	return node;
}

static void
note_result(
    struct builder *builder, struct node *node, const struct call_step *step)
{
	const GString *bytes = bytes_of(builder, step, true);
	struct mt_value value;

	if (note_values(&node->result, &node->shown.result, bytes) &&
	    bytes->len != 0 &&
	    mt_result(step->span->batch, step->event, &value)) {
		GString *text = g_string_new(NULL);

		text_value(text, &value);
		node->shown.result = g_string_free(text, false);
	}
}

/* A call that has no node of its own goes by its caller's. */
static void
begin_call(void *context, const struct call_step *step)
{
	struct builder *builder = context;
	struct call *call = step->call;
	struct node *above =
	    step->parent == NULL ? &builder->root : step->parent->data;
	struct node *node = builder->site_passes[call->site] ?
	    child_of(builder, above->home, call->function) :
	    NULL;

	if (node == NULL) {
		call->data = above;
		call->is_counted = false;
		return;
	}
	if (call->is_counted && step->event->flags & MT_HAS_DATA)
		node = note_arguments(builder, node, step);
	call->data = use_node(node);
	node->shown.calls += call->is_counted;
}

static void
end_call(void *context, const struct call_step *step)
{
	struct builder *builder = context;
	const struct call *call = step->call;
	struct node *node = call->data;

	node->home->shown.total_ns += call->self_ns;
	if (builder->site_passes[call->site])
		node->home->shown.self_ns += call->self_ns;
	if (call->is_counted)
		note_result(builder, node, step);
}

static void
add_up(const GPtrArray *nodes)
{
	for (size_t i = nodes->len; i-- > 0;) {
		struct node *node = nodes->pdata[i];

		node->shown.total_calls += node->shown.calls;
		node->parent->shown.total_calls += node->shown.total_calls;
		node->parent->shown.total_ns += node->shown.total_ns;
	}
}

static bool
is_idle(const struct node *node)
{
	return node->shown.total_calls == 0 && node->shown.total_ns == 0;
}

static struct node *
next_in_order(struct node *node)
{
	if (node->first_child != NULL)
		return node->first_child;
	while (node != NULL && node->sibling == NULL)
		node = node->parent;
	return node == NULL ? NULL : node->sibling;
}

/* Takes the nodes in which something happened, and frees the rest. */
static GPtrArray *
list_nodes(struct builder *builder)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(node_free);

	for (struct node *node = builder->root.first_child; node != NULL;
	    node = next_in_order(node))
		if (!is_idle(node))
			g_ptr_array_add(list, node);
	for (size_t i = 0; i < builder->nodes->len; i++)
		if (is_idle(builder->nodes->pdata[i]))
			node_free(builder->nodes->pdata[i]);
	return list;
}

struct call_tree *
call_tree_new(struct session *session, const struct groups *functions)
{
	static const struct call_visitor visitor = {
	    .begin = begin_call, .end = end_call};
	g_autoptr(GPtrArray) nodes = g_ptr_array_new();
	g_autoptr(GHashTable) children =
	    g_hash_table_new(node_hash, node_equal);
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_autofree uint8_t *variants = g_new0(uint8_t, functions->count);
	struct builder builder = {.site_passes = session->site_passes,
	    .nodes = nodes,
	    .children = children,
	    .variants = variants,
	    .bytes = bytes};
	struct call_tree *tree = g_new(struct call_tree, 1);

	builder.root.home = &builder.root;
	call_walk(session, functions, &visitor, &builder);
	add_up(nodes);
	*tree = (struct call_tree){list_nodes(&builder), builder.overflowed};
	return tree;
}

void
call_tree_free(struct call_tree *tree)
{
	g_ptr_array_unref(tree->nodes);
	g_free(tree);
}
