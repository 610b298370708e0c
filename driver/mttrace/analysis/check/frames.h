/* The states of variables' bytes, and the bounds that calls pass on. */
#ifndef ANALYSIS_CHECK_FRAMES_H
#define ANALYSIS_CHECK_FRAMES_H

#include "analysis/check/checker.h"

/* Marks the last byte of each global whose size can be trusted. */
void globals_mark(struct checker *, const struct mt_process *);

/* The checker's frame is the one that is opened or closed. `caller` may be
 * NULL. */
void frame_enter(
    struct checker *, const struct mt_event *, struct frame_checks *caller);
void frame_leave(struct checker *, const struct mt_event *,
    struct frame_checks *caller, uint32_t call);

/* Applies an MT_REGION, if it is on the stack. */
void frame_note_region(struct checker *, const struct mt_event *);

/* Keeps the bound of an MT_ALLOC or an MT_BOUND, for the sites that need it. */
void frame_take_bound(struct checker *, const struct mt_event *);

#endif
