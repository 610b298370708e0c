/* Where threads may have been ordered although no sync event says so. */
#ifndef ANALYSIS_CHECK_DISPATCH_UNSEEN_ORDER_H
#define ANALYSIS_CHECK_DISPATCH_UNSEEN_ORDER_H

#include "analysis/check/dispatch/check_state.h"

/* A thread that began before a gap must have outer frames, traced or not. */
bool follows_plain_code(
    const struct check *check, const struct mt_event *outermost);

/* Any outermost function but a thread's first may be a signal's handler. */
void receive_signals(struct races *races);

/*
 * Once the first thread has quit, the last to end runs the exit handlers, after
 * all the others. The trace does not say which thread that is.
 */
bool may_be_exit_handler(struct check *check);

/* A cancelled wait takes its mutex again, although it never returns. */
void resume_wait(struct check *check, const struct span *span);

#endif
