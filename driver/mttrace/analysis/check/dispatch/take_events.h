/* Takes the events of a run, and hands each to the checks that it concerns. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H

#include "analysis/check/dispatch/check_state.h"

/* Turns to a span's thread. The kinds here are those of steps: see packing.h.
 */
void begin_span(struct check *, const struct span *, unsigned first_kind);

void take_event(struct check *, const struct mt_event *, unsigned next_kind);

/* `is_complete` is whether every block will be seen. */
void check_begin_memory(struct check *, bool is_complete);
void check_end_memory(struct check *);

#endif
