/*
 * Passes arguments and results to the hooks of a rule with values=yes. The
 * subject is the hooked function, or else the call that is wrapped.
 */
#ifndef PASSLIB_VALUES_H
#define PASSLIB_VALUES_H

#include "hooks/context.h"

/* Builds a call of __mtcc_hook_enter_with(), and returns the token. */
LLVMValueRef values_build_enter(struct hook_context *, LLVMValueRef pair,
    LLVMValueRef frame, LLVMValueRef subject);

/* `result` is NULL if nothing is returned as a value. */
void values_build_leave(struct hook_context *, LLVMValueRef token,
    LLVMValueRef subject, LLVMValueRef result);

#endif
