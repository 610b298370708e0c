/* Turns values, edges and noted actions into steps and writes. */
#ifndef PASSLIB_STEPS_H
#define PASSLIB_STEPS_H

#include "record/layout/groups.h"
#include "record/probe/notes.h"

/* Where the next step goes in the plan, and the next write in the code. */
struct insert_point {
	struct layout *layout;
	struct node *node;
	LLVMValueRef before;
	uint32_t run; /* Bytes logged between the last check and the group. */
	uint32_t open_fields; /* How many fields must still go in this group. */
};

void steps_write(struct insert_point *, struct write);

/* Logs a value, and has the reader put it in a slot. */
void steps_input(
    struct insert_point *, LLVMValueRef, unsigned bytes, uint32_t slot);

/* Logs or computes a term, as the slice has chosen. */
void steps_provide(struct insert_point *, struct term *);

/* The same for a value that has just been defined, unless it is deferred. */
void steps_define(struct insert_point *, LLVMValueRef);

/* Adds an event that has no operands, unless `site` is PLAN_NONE. */
void steps_event(struct insert_point *, uint32_t site);

/* Adds the edge's event, and sets the phis that the edge leads to. */
void steps_cross_edge(struct insert_point *, const struct edge *);
void steps_act(struct insert_point *, const struct action *);

#endif
