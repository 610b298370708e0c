/* Entries, exits, and calls into untraced code. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_CALLS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_CALLS_H

#include "analysis/check/dispatch/check_state.h"

void take_entry(struct check *, const struct mt_event *);
void take_exit(struct check *, const struct mt_event *);

/* `frees` is whether the very next event is an MT_FREE. */
void take_external(struct check *, const struct mt_event *, bool frees);

/* Assumes that untraced code did all that a set of enum callee_trait allows. */
void run_untraced(struct check *, unsigned traits);

#endif
