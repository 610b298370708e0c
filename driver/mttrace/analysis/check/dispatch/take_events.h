/* Takes the events of a run, and hands each to the checks that it concerns. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H

#include "analysis/check/dispatch/check_state.h"

/*
 * Each is told whether the event that comes next is an MT_ALLOC, an MT_FREE, or
 * not yet known (STEP_END). Any other kind stands for the rest.
 */
void begin_span(struct check *, const struct span *, unsigned first_kind);
void take_event(struct check *, const struct mt_event *, unsigned next_kind);

/* `is_complete` is whether every block will be seen. */
void check_begin_memory(struct check *, bool is_complete);
void check_end_memory(struct check *);

#endif
