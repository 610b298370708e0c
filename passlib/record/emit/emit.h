/* Builds the code that writes a function's log. */
#ifndef PASSLIB_EMIT_H
#define PASSLIB_EMIT_H

#include "record/emit/restart.h"

/* Sets the emitter's `thread`, as the two below do. */
void emit_writes(struct emitter *);

/*
 * These let a running function join the traced code at a loop's head, and leave
 * it there. Neither logs an entry or an exit: the next check restarts instead.
 * The first returns the cursor.
 */
LLVMValueRef emit_arrival(struct emitter *);
void emit_departure(struct emitter *, LLVMValueRef cursor);

#endif
