#include "entry/nodes.h"

#include <stdalign.h>

#include "base/sys.h"

/* No red-black tree that fits in memory is deeper. */
#define TREE_DEPTH_MAX 96

/*
 * A tree's header is such a node too. The header and the root are each other's
 * parent.
 */
struct tree_node {
	int is_black;
	const struct tree_node *parent, *left, *right;
};

struct list_node {
	const struct list_node *next, *previous;
};

static bool
is_node(const void *node, size_t size)
{
	return node != NULL && (uintptr_t)node % alignof(void *) == 0 &&
	    sys_is_readable(node, size);
}

static bool
log_node(const void *node, size_t size)
{
	if (!is_node(node, size))
		return false;
	__mtcc_state_seen(node, size);
	return true;
}

/*
 * Rebalancing changes the children only of the nodes on the way up from where
 * the tree grew or shrank, and of their own children. After an insertion it
 * goes no higher than the first two black nodes in a row.
 */
static void
log_way_up(const struct tree_node *node, bool is_insertion)
{
	const struct tree_node *below = NULL;

	for (int depth = 0;
	    depth < TREE_DEPTH_MAX && log_node(node, sizeof(*node)); depth++) {
		if (below != NULL && node->parent == below)
			return;
		if (node->left != below)
			log_node(node->left, sizeof(*node));
		if (node->right != below)
			log_node(node->right, sizeof(*node));
		if (is_insertion && below != NULL && below->is_black &&
		    node->is_black)
			return;
		below = node;
		node = node->parent;
	}
}

/*
 * A node that was taken out keeps its old links. If it had two children, the
 * tree shrank where its successor was, on the left edge of its right subtree.
 */
static const struct tree_node *
where_tree_shrank(const struct tree_node *taken)
{
	const struct tree_node *node = taken->right;

	if (taken->left == NULL || !is_node(node, sizeof(*node)))
		return taken->parent;
	for (int depth = 0;
	    depth < TREE_DEPTH_MAX && is_node(node->left, sizeof(*node));
	    depth++)
		node = node->left;
	return node;
}

/* It ends where the two directions disagree, so it cannot go round for ever. */
static void
log_whole_list(const struct list_node *first)
{
	const struct list_node *node = first;

	while (log_node(node->next, sizeof(*node)) &&
	    node->next->previous == node && node->next != first)
		node = node->next;
}

void
nodes_log(const void *node, enum abi_extent extent)
{
	const struct list_node *link = node;

	if (extent == EXTENT_ADDED_TO_TREE) {
		log_way_up(node, true);
	} else if (extent == EXTENT_TAKEN_FROM_TREE) {
		if (is_node(node, sizeof(struct tree_node)))
			log_way_up(where_tree_shrank(node), false);
	} else if (log_node(link, sizeof(*link))) {
		log_node(link->previous, sizeof(*link));
		if (extent == EXTENT_WHOLE_LIST)
			log_whole_list(link);
		else
			log_node(link->next, sizeof(*link));
	}
}
