/* A function's control-flow graph, with estimates of how often each part runs.
 */
#ifndef PASSLIB_CFG_H
#define PASSLIB_CFG_H

#include <glib.h>

#include "ir/ir.h"

/* All of a terminator's ways to one block are one edge. */
struct edge {
	struct block *from, *to;
	uint32_t site; /* Of its event, or PLAN_NONE. */
	uint32_t
	    phi_index; /* Where the phis of `to` are likely to list `from`. */
	double frequency;
	bool is_retreating; /* It closes a cycle. */
	bool needs_split;   /* split_marked_edges() is to give it a block. */
};

struct block {
	LLVMBasicBlockRef ref;
	uint32_t number; /* In the plan; an added block has its source's. */
	GPtrArray *exits;
	GPtrArray *entries; /* From reachable blocks. */
	uint32_t rank;	    /* In `order`; PLAN_NONE if unreachable. */
	unsigned loop_depth;
	double frequency; /* For each call of the function. */
	bool is_loop_head;
	bool is_dynamic, is_named; /* See routes.c. */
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
bool block_is_landing_pad(const struct block *);
bool block_is_reachable(const struct block *);

/* What `phi`, in the edge's destination, takes from it. */
LLVMValueRef edge_incoming(const struct edge *, LLVMValueRef phi);

/* Brings `entries`, `order` and the estimates up to date with `exits`. */
void cfg_update(struct cfg *);

/* For split_marked_edges(). */
struct block *cfg_add_block(struct cfg *, LLVMBasicBlockRef, uint32_t number);
struct edge *block_add_exit(struct block *from, struct block *to);

#endif
