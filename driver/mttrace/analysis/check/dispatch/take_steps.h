/* The loop over a packed span, which settles the common events itself. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_STEPS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_STEPS_H

#include "analysis/check/dispatch/check_state.h"
#include "analysis/check/dispatch/packing.h"

void take_steps(struct check *, const struct packed_span *);

#endif
