/*
 * Says where each variable is. Most are locals of the frame. The rest get
 * events of kind MT_BINDING: arrays of variable length, objects that were
 * passed by address, thread-local variables, and values in optimised code.
 */
#ifndef PASSLIB_STATE_BINDINGS_H
#define PASSLIB_STATE_BINDINGS_H

#include "record/state/context.h"

/* Declares the function's variables. */
void bindings_find(struct function_state *);

/* Notes the bindings that take effect before an instruction. */
void bindings_probe(struct function_state *, const struct probe *);

/* Notes the address that an instruction has found for a thread-local. */
void bindings_probe_result(struct function_state *, const struct probe *);

#endif
