/* Takes the events of a run, and hands each to the checks that it concerns. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_EVENTS_H

#include "analysis/check/dispatch/check_state.h"

void check_take(struct analysis *, const struct span *, struct state *);

/* `is_complete` is whether every block will be seen. */
void check_begin_memory(struct check *, bool is_complete);
void check_end_memory(struct check *);

#endif
