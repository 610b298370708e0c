/* Compiles the events of entering, calling and leaving. */
#ifndef READ_NATIVE_FRAMES_H
#define READ_NATIVE_FRAMES_H

#include "native/output.h"

/* These come before and after the steps. GROUP is still at the path's group. */
void compile_enter(struct native *, const struct path *);
void compile_return(struct native *, const struct path *);
void compile_tail_call(struct native *, const struct path *);

/*
 * Compiles the exit of a frame whose tail call is over. If `is_seen_late`, only
 * the group that is next shows that it is, and the event belongs to that.
 */
void compile_tail_return(
    struct native *, struct section *, const struct path *, bool is_seen_late);

/* Compiles the MT_EXTERNAL of a path's call. GROUP is just past its group. */
void compile_external(struct native *, struct section *, const struct path *);

#endif
