/* Checks a load or a store that one word of states has not settled. */
#ifndef ANALYSIS_CHECK_DISPATCH_TAKE_ACCESS_H
#define ANALYSIS_CHECK_DISPATCH_TAKE_ACCESS_H

#include "analysis/check/threads/races.h"

/* Makes every check. */
void take_access(struct checker *, struct races *, const struct mt_event *);

/*
 * The same, for an access that is known to be certain, to obey its bounds and
 * to use no uninitialised value.
 */
void take_bounded_access(
    struct checker *, struct races *, const struct mt_event *);

#endif
