/* A function's control-flow graph, with estimates of how often each part runs.
 */
#ifndef RECORD_FLOW_H
#define RECORD_FLOW_H

#include <glib.h>

#include "ir.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations take none. */
/* Iterates over a GPtrArray of pointers to `type`. */
#define FOR_EACH(type, item, array)                                        \
	for (type *item = NULL, **item##_at = (type **)(array)->pdata,     \
		  **item##_end = (array)->len ? item##_at + (array)->len : \
						item##_at;                 \
	    item##_at != item##_end && (item = *item##_at, true); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* All of a terminator's ways to one block are one edge. */
struct edge {
	struct block *from, *to;
	uint32_t site; /* Of its event, or PLAN_NONE. */
	uint32_t
	    phi_index; /* Where the phis of `to` are likely to list `from`. */
	double frequency;
	bool is_retreating; /* It closes a cycle. */
	bool is_diverted;   /* flow_divert() is to give it a block. */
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

struct flow {
	GPtrArray *blocks; /* In the function's order, then added ones. */
	GPtrArray *order;  /* The reachable ones, in reverse postorder. */
	GHashTable *by_ref;
};

void flow_init(struct flow *, LLVMValueRef function);
void flow_dispose(struct flow *);

struct block *flow_block(const struct flow *, LLVMBasicBlockRef);
LLVMValueRef block_terminator(const struct block *);
bool block_is_landing_pad(const struct block *);
bool block_is_reachable(const struct block *);

/* Whether a block may be put on the edge. */
bool edge_can_divert(const struct edge *);

/* What `phi`, in the edge's destination, takes from it. */
LLVMValueRef edge_incoming(const struct edge *, LLVMValueRef phi);

/* Puts an empty block on each edge so marked. Phis are replaced by new ones. */
void flow_divert(struct flow *, struct ir *);

/* Brings `entries`, `order` and the estimates up to date with `exits`. */
void flow_measure(struct flow *);

/* For flow_divert(). */
struct block *flow_add_block(struct flow *, LLVMBasicBlockRef, uint32_t number);
struct edge *block_add_exit(struct block *from, struct block *to);

#endif
