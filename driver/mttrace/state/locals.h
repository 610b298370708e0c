/* The local variables of the open frames of one call stack. */
#ifndef STATE_LOCALS_H
#define STATE_LOCALS_H

#include "state/range_map.h"

/* It starts as zeros. Leaving a frame is setting `count` back. */
struct locals {
	struct range
	    *ranges; /* Outermost frame first; highest address first. */
	size_t count, capacity;
};

/* Adds those of the frame that an MT_ENTER or MT_PUSH opens. */
void locals_push(struct locals *, const struct mt_batch *,
    const struct mt_event *, const struct mt_function *, struct object *,
    uint64_t serial);

/* A quick test, which is false for nearly all addresses on the heap. */
static inline bool
locals_may_hold(const struct locals *locals, uint64_t address)
{
	return locals->count != 0 &&
	    address >= locals->ranges[locals->count - 1].base;
}

/* The variable that holds an address, or NULL. */
struct range *locals_find(const struct locals *, uint64_t address);

/* Of those that share the slot at an address, this is found from now on. */
void locals_claim(
    struct locals *, uint64_t address, const struct mt_variable *);

#endif
