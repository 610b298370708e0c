/* A function's control-flow graph, with estimated frequencies. */
#ifndef PASSLIB_CFG_H
#define PASSLIB_CFG_H

#include <glib.h>

#include "ir/ir.h"

/* A terminator has one edge to each block, however many cases lead there. */
struct edge {
	struct block *from, *to;
	uint32_t site;	    /* Its event's site, or PLAN_NONE. */
	uint32_t phi_index; /* The likely index of `from` in `to`'s phis. */
	double frequency;
	bool is_retreating; /* It closes a cycle. */
	bool needs_split;   /* See split_marked_edges(). */
};

struct block {
	LLVMBasicBlockRef ref;
	uint32_t number; /* A block on an edge shares its source's. */
	GPtrArray *exits;
	GPtrArray *entries; /* Only edges from reachable blocks. */
	uint32_t rank;	    /* Its index in `order`, or PLAN_NONE. */
	unsigned loop_depth;
	struct block *outermost_head; /* Of the loops that it is in, or NULL. */
	double frequency;	      /* Runs for each call of the function. */
	bool is_loop_head;
	bool is_dynamic, is_named; /* See branches.c. */
};

struct cfg {
	GPtrArray *blocks; /* In the function's order, then added ones. */
	GPtrArray *order;  /* The reachable ones, in reverse postorder. */
	GHashTable *by_ref;
};

void cfg_init(struct cfg *, LLVMValueRef function);
void cfg_dispose(struct cfg *);

struct block *cfg_block(const struct cfg *, LLVMBasicBlockRef);
LLVMValueRef block_terminator(const struct block *);
bool block_is_reachable(const struct block *);

/* Returns the value that a phi takes when control comes by this edge. */
LLVMValueRef edge_incoming(const struct edge *, LLVMValueRef phi);

/* Brings `entries`, `order` and the estimates up to date with `exits`. */
void cfg_update(struct cfg *);

/* These two leave it to the caller to call cfg_update(). */
struct block *cfg_add_block(struct cfg *, LLVMBasicBlockRef, uint32_t number);
struct edge *block_add_exit(struct block *from, struct block *to);

#endif
