#include "state/calls/context_tree.h"

#include "state/maps/keyed_records.h"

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

	tree->table = records_new_keyed(
	    sizeof(struct context) + data_size, hash_context, contexts_equal);
	tree->nodes = tree->table->records;
	return tree;
}

void
context_tree_free(struct context_tree *tree)
{
	records_free(tree->table);
	g_free(tree);
}

struct context *
context_find(struct context_tree *tree, struct context *parent, uint32_t site,
    uint32_t caller)
{
	struct context *child = parent != NULL ? parent->last_found : NULL;

	if (child != NULL && child->site == site && child->caller == caller)
		return child;
	child = records_look_up(tree->table,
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
	return records_add(tree->table,
	    &(struct context){parent, site, caller, tree->nodes->len,
		parent != NULL ? parent->depth + 1 : 0, NULL},
	    sizeof(struct context));
}
