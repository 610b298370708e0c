/* Checks loads, stores and edges, which are most of the events. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_ACCESS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_ACCESS_H

#include "analysis/check/races.h"

#define STEP_KINDS (MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) | MT_WANT(MT_JUMP))

/*
 * Takes events for as long as they are of `kinds`, which are among STEP_KINDS.
 * Returns the first that is not, or `end`.
 */
const struct mt_event *take_steps(struct checker *, struct races *,
    unsigned kinds, const struct mt_event *, const struct mt_event *end);

#endif
