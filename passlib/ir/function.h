/* Questions about functions and their blocks that every stage asks alike. */
#ifndef PASSLIB_FUNCTION_H
#define PASSLIB_FUNCTION_H

#include <glib.h>

#include "ir/ir.h"

/* The value of a function's string attribute, or NULL. The caller frees it. */
char *function_attribute(LLVMValueRef function, const char *name);

/* Marks are string attributes, so they survive in bitcode and in text. */
bool function_has_mark(LLVMValueRef function, const char *mark);
void function_mark(struct ir *, LLVMValueRef function, const char *mark);

/* On functions that mtcc wrote. */
#define MARK_OWN "mtcc-own"

/* On those that recording has seen: a new call would upset their log. */
#define MARK_RECORDED "mtcc-recorded"

/*
 * The functions that lack `mark` and can take new code, which get the mark.
 * Left out are mtcc's own, recorded and naked ones, and ifunc resolvers, which
 * run before there is thread-local storage.
 */
GPtrArray *functions_claim(struct ir *, const char *mark);

void function_forbid_inlining(struct ir *, LLVMValueRef function);

/* Removes every attribute which says that a call of it leaves memory alone. */
void function_admit_side_effects(LLVMValueRef function);

/* Names each block that has no name, after its number in the IR. */
void function_name_blocks(const struct ir *, LLVMValueRef function);

/* Moves the fixed allocas to the top, where splitting leaves them fixed. */
void function_gather_allocas(struct ir *, LLVMValueRef function);

/* The first instruction after the fixed allocas at the top. */
LLVMValueRef function_start(LLVMValueRef function);

/* Gives an empty function a block, and puts the builder there. */
void function_begin_body(struct ir *, LLVMValueRef function);

/* Once for each edge, as a phi lists them. */
GPtrArray *block_predecessors(LLVMBasicBlockRef);

/* A phi of mtcc's own, with no values yet. Moves the builder. */
LLVMValueRef block_add_phi(struct ir *, LLVMBasicBlockRef, LLVMTypeRef);

#endif
