/* Compiles a path's steps, and the events of entering and leaving a frame. */
#ifndef READ_NATIVE_EVENTS_H
#define READ_NATIVE_EVENTS_H

#include "native/output.h"

bool can_compile_step(const struct instruction *);

/* The cache's `code` must hold the path's instructions. */
void compile_steps(struct native *, struct path *);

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

#endif
