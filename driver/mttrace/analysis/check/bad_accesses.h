/* Overruns, and uses of freed memory. */
#ifndef ANALYSIS_CHECK_BAD_ACCESSES_H
#define ANALYSIS_CHECK_BAD_ACCESSES_H

#include "analysis/check/checker.h"

/*
 * Checks an access against the bounds of its pointer, and against its site's
 * previous access. Returns false if it is a fault.
 */
bool access_obeys_bounds(struct checker *, const struct mt_event *);

/* Explains an access to forbidden bytes, or one that goes past a last byte. */
void access_diagnose(struct checker *, const struct mt_event *, uint64_t size);

/* Explains the access at which the process died, if freed memory does. */
void access_diagnose_fault(struct checker *, const struct mt_event *);

#endif
