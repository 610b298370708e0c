/*
 * Compiles the paths that run often to machine code. It makes the same events
 * as the interpreter, which runs all that is left, and all of the replay on
 * other processors.
 *
 * A plan gives the code only constants, and slots and offsets that have been
 * validated, so a hostile plan can do no more here than in the interpreter.
 */
#ifndef READ_NATIVE_H
#define READ_NATIVE_H

#include "native/output.h"

/*
 * Compiles a path, and those that are likely to follow it. If it cannot, the
 * path is no longer hot. `from` is the path whose dynamic exit leads to this
 * one, or NULL.
 */
void native_compile(struct native *, struct code_cache *, struct path *,
    const struct path *from);

/* Runs from the steps of a compiled path on, with the state filled in. */
void native_run(struct native *, const struct path *);

/* Adds up the counters and clears them. `counts` is by site, or is NULL. */
void native_collect(struct native *, uint64_t *counts);

static inline struct native_state *
native_state(const struct native *native)
{
	return (struct native_state *)native->data;
}

#endif
