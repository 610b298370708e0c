#include "state/calls/context_tree.h"

static unsigned
hash_context(const void *key)
{
	const struct context *context = key;

	return (g_direct_hash(context->parent) * 31 + context->site) * 31 +
	    context->caller;
}

static gboolean
contexts_equal(const void *left, const void *right)
{
	const struct context *a = left, *b = right;

	return a->parent == b->parent && a->site == b->site &&
	    a->caller == b->caller;
}

struct context_tree *
context_tree_new(size_t data_size)
{
	struct context_tree *tree = g_new(struct context_tree, 1);

	*tree = (struct context_tree){g_ptr_array_new_with_free_func(g_free),
	    g_hash_table_new(hash_context, contexts_equal), data_size};
	return tree;
}

void
context_tree_free(struct context_tree *tree)
{
	g_hash_table_unref(tree->index);
	g_ptr_array_unref(tree->nodes);
	g_free(tree);
}

struct context *
context_find(struct context_tree *tree, struct context *parent, uint32_t site,
    uint32_t caller)
{
	struct context *child = parent != NULL ? parent->last_found : NULL;

	if (child != NULL && child->site == site && child->caller == caller)
		return child;
	child = g_hash_table_lookup(tree->index,
	    &(struct context){
		.parent = parent, .site = site, .caller = caller});
	if (parent != NULL)
		parent->last_found = child;
	return child;
}

struct context *
context_child(struct context_tree *tree, struct context *parent, uint32_t site,
    uint32_t caller)
{
	struct context *child = context_find(tree, parent, site, caller);

	if (child != NULL)
		return child;
	child = g_malloc0(sizeof(*child) + tree->data_size);
	*child = (struct context){parent, site, caller, tree->nodes->len,
	    parent != NULL ? parent->depth + 1 : 0, NULL};
	g_hash_table_add(tree->index, child);
	g_ptr_array_add(tree->nodes, child);
	return child;
}
