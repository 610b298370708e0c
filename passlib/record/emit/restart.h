/*
 * Builds the checks of the cursor, and their slow paths, which call
 * __mtcc_restart().
 */
#ifndef PASSLIB_RESTART_H
#define PASSLIB_RESTART_H

#include "record/layout/groups.h"

struct emitter {
	const struct layout *layout;
	struct ir *ir;
	LLVMValueRef descriptor, thread;
};

/* Each builds a check of the cursor, and returns the cursor to use. */
LLVMValueRef restart_at_entry(const struct emitter *, LLVMValueRef cursor);
LLVMValueRef restart_in_body(
    const struct emitter *, LLVMValueRef cursor, const struct group *);

#endif
