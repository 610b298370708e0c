/*
 * The tree of calls, with repeats folded: the calls of one function from one
 * node are one node, and recursion goes back to the node that it repeats.
 * Where arguments were recorded, the first few sets of them have a node each.
 */
#ifndef ANALYSIS_FLOW_CALL_TREE_H
#define ANALYSIS_FLOW_CALL_TREE_H

#include "analysis/flow/call_walk.h"

/* Calls that would need more nodes are charged to their callers. */
#define CALL_TREE_MAX_NODES (1 << 18)

struct call_node {
	uint32_t function;
	size_t depth;
	/* As text. NULL if not recorded, and "..." if they differ. */
	const char *arguments, *result;
	bool is_recursion; /* Its time and callees are with an ancestor. */
	uint64_t calls, total_calls; /* The second is with its descendants'. */
	struct times self, total;
};

struct call_tree {
	/* Each is followed by its callees, in order of their first calls. */
	GPtrArray *nodes;
	bool overflowed;
};

/* Reads the session. `functions` is by GROUP_BY_FUNCTION. */
struct call_tree *call_tree_new(struct session *, struct groups *functions);
void call_tree_free(struct call_tree *);

/*
 * The `count` nodes with the most time, or else the most calls, in the tree's
 * order. They form a tree. Free the array with g_ptr_array_unref().
 */
GPtrArray *call_tree_heaviest(const struct call_tree *, size_t count);

#endif
