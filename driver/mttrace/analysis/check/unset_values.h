/*
 * Follows uninitialised values from their loads, through the plan's flows, to
 * the places where they matter. Copying such a value is no fault.
 */
#ifndef ANALYSIS_CHECK_UNSET_VALUES_H
#define ANALYSIS_CHECK_UNSET_VALUES_H

#include "analysis/check/checker.h"

/* If this is false, the site concerns none of the frame's unset values. */
static inline bool
uses_unset_value(const struct checker *checker, uint32_t site)
{
	return checker->frame->values != 0 &&
	    (checker->frame->values & checker->sites.values[site]) != 0;
}

/* Checks an access's address, and forgets what its site last loaded. */
void values_before_access(struct checker *, const struct mt_event *);

/* A load or a library function has read some unset bytes. */
void values_read_unset(
    struct checker *, const struct mt_event *, uint64_t size);

/* Unsets the bytes of a store, which have been set, if its value was unset. */
void values_store(struct checker *, const struct mt_event *);

/* The same, for the store that ends a block copy. */
void values_copy(struct checker *, const struct mt_event *, uint64_t size);

void values_take_edge(struct checker *, const struct mt_event *);

/* The callee is the checker's frame. `is_direct` is false for a callback. */
void values_enter(struct checker *, struct frame_checks *caller, uint32_t call,
    bool is_direct);

/* Drops the frame's values. `caller` is NULL unless it gets the result. */
void values_leave(struct checker *, const struct mt_event *,
    struct frame_checks *caller, uint32_t call);

void values_call_library(struct checker *, const struct mt_event *);

#endif
