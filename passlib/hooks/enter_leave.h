/*
 * Enter and leave hooks, in a function's body or around the calls to it. Only
 * returns are handled here: unwinding.h covers the other ways out.
 */
#ifndef PASSLIB_ENTER_LEAVE_H
#define PASSLIB_ENTER_LEAVE_H

#include "hooks/context.h"

void enter_leave_hook_body(struct hook_context *, LLVMValueRef function);

/* Hooks the function's calls to functions that have no body in this module. */
void enter_leave_wrap_calls(struct hook_context *, LLVMValueRef function);

/* Lists the hooked bodies in an ELF note, so that no call is hooked twice. */
void enter_leave_write_note(struct hook_context *);

#endif
