/* What a call may do that the recorder must allow for. */
#ifndef PASSLIB_CALLS_H
#define PASSLIB_CALLS_H

#include "ir/globs.h"
#include "ir/ir.h"

/* Whether other traced code may run during an instruction. */
bool call_may_log(LLVMValueRef instruction);

bool call_returns_twice(LLVMValueRef call);
bool call_never_returns(LLVMValueRef call);

/* Whether it may wait for another thread, or take memory that one freed. */
bool call_synchronises(LLVMValueRef call);

/* Whether it calls a function that the compiler knows to be the C library's. */
bool call_is_to_libc(LLVMValueRef call);

/* enum plan_site_flag. */
unsigned call_site_flags(LLVMValueRef call);

/* Tells the recorder just before the function starts or ends a process. */
void calls_add_notices(struct ir *, LLVMValueRef function);

/* Whether it is a call that only informs the compiler, and makes no code. */
bool call_is_hint(LLVMValueRef instruction);

#endif
