/*
 * While nothing is recorded, the runtime can still keep a table of the blocks
 * that are allocated, so that a recording which starts later can name them.
 */
#ifndef PASSLIB_REMEMBER_H
#define PASSLIB_REMEMBER_H

#include "record/function/traced.h"

/* Tells the runtime, if it asks, of each allocation and free that is noted. */
void remember_blocks(struct traced_function *, LLVMValueRef descriptor);

/* If a copied instruction tells of a block, makes it say that it logs none. */
void remember_mark_unlogged(struct ir *, LLVMValueRef copy);

#endif
