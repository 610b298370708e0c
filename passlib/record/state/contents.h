/*
 * Logs the contents of memory that changes with no value to show for it: the
 * targets of copies, and whatever untraced code is given a pointer to.
 */
#ifndef PASSLIB_STATE_CONTENTS_H
#define PASSLIB_STATE_CONTENTS_H

#include "record/probe/notes.h"

bool function_is_address_taken(LLVMValueRef function);

/* Adds what a function does on entry and on return. Call it before probing. */
void contents_prepare(struct traced_function *);

/* These add calls of the runtime before `probe->next`, and list them. */
void contents_after_stores(
    const struct probe *, uint32_t first_site, GPtrArray *calls);
void contents_after_call(const struct probe *, GPtrArray *calls);

#endif
