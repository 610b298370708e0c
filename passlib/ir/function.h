/* Helpers for functions and their blocks. */
#ifndef PASSLIB_FUNCTION_H
#define PASSLIB_FUNCTION_H

#include <glib.h>

#include "ir/ir.h"

/* The value of a function's string attribute, or NULL. The caller frees it. */
char *function_attribute(LLVMValueRef function, const char *name);

/* Marks are string attributes, so they survive in bitcode and in text. */
bool function_has_mark(LLVMValueRef function, const char *mark);
void function_mark(struct ir *, LLVMValueRef function, const char *mark);

/* Marks the functions that mtcc wrote. */
#define MARK_OWN "mtcc-own"

/* Marks those that record themselves, and so must gain no more calls. */
#define MARK_RECORDED "mtcc-recorded"

/*
 * Marks and returns the functions that lack `mark` and can take new code. It
 * leaves out mtcc's own, recorded and naked functions, and ifunc resolvers,
 * which run before there is thread-local storage.
 */
GPtrArray *functions_claim(struct ir *, const char *mark);

void function_forbid_inlining(struct ir *, LLVMValueRef function);

/* Removes the attributes by which a function, or a call, is free of effects. */
void function_admit_side_effects(LLVMValueRef);

/* Names each block that has no name, after its number in the IR. */
void function_name_blocks(const struct ir *, LLVMValueRef function);

/* Moves the fixed allocas to the top, so that splitting keeps them fixed. */
void function_gather_allocas(struct ir *, LLVMValueRef function);

/* The first instruction after the fixed allocas at the top. */
LLVMValueRef function_start(LLVMValueRef function);

/* Gives an empty function a block, and puts the builder there. */
void function_begin_body(struct ir *, LLVMValueRef function);

/* Lists a predecessor once for each of its edges, as a phi does. */
GPtrArray *block_predecessors(LLVMBasicBlockRef);

/* Adds a phi of mtcc's own, with no values yet. Moves the builder. */
LLVMValueRef block_add_phi(struct ir *, LLVMBasicBlockRef, LLVMTypeRef);

#endif
