/*
 * A calling-context tree: one node for each distinct chain of calls. The replay
 * state has one whose nodes are exact call stacks. An analysis that folds
 * stacks in its own way makes another, chooses what the two numbers of a node
 * mean, and keeps its counts in the nodes.
 */
#ifndef STATE_CONTEXT_TREE_H
#define STATE_CONTEXT_TREE_H

#include <glib.h>
#include <stdint.h>

struct context {
	struct context *parent; /* NULL for an outermost call. */
	uint32_t site, caller; /* In the replay state, those of its MT_ENTER. */
	uint32_t index;	       /* Into the tree's `nodes`. */
	uint32_t depth;	       /* 0 for an outermost call. */
	struct context *last_found; /* The child that was last asked for. */
	uint64_t data[];	    /* The owner's; it starts as zeros. */
};

struct context_tree {
	GPtrArray *nodes; /* In order of creation, so parents come first. */
	struct keyed_records *table; /* It owns them. */
};

struct context_tree *context_tree_new(size_t data_size);
void context_tree_free(struct context_tree *);

/* Returns the child of `parent` with these numbers, or NULL if it has none. */
struct context *context_find(struct context_tree *, struct context *parent,
    uint32_t site, uint32_t caller);

/* The same, but makes the child if it is missing. */
struct context *context_child(struct context_tree *, struct context *parent,
    uint32_t site, uint32_t caller);

#endif
