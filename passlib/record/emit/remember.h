/*
 * While nothing is recorded, the runtime can still keep a table of the blocks
 * that are allocated, so that a recording which starts later can name them.
 */
#ifndef PASSLIB_REMEMBER_H
#define PASSLIB_REMEMBER_H

#include "record/function/traced.h"

/* Tells the runtime, if it asks, of each allocation and free that is noted. */
void remember_blocks(struct traced_function *, LLVMValueRef descriptor);

/*
 * If an instruction of the plain body calls __mtcc_remember() or
 * __mtcc_forget(), this clears its `is_logged`.
 */
void remember_mark_unlogged(struct ir *, LLVMValueRef copy);

#endif
