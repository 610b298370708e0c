/*
 * Builds the instructions by which code reaches the recorder's state and its
 * log.
 */
#ifndef PASSLIB_RECORDER_H
#define PASSLIB_RECORDER_H

#include "abi.h"
#include "ir/ir.h"

/*
 * Builds the offset of struct abi_thread from the thread pointer. It serves a
 * whole function, even a coroutine that moves to another thread during a call.
 */
LLVMValueRef thread_find(struct ir *);
LLVMValueRef thread_field(struct ir *, LLVMValueRef thread, size_t offset);

#define THREAD_FIELD(ir, thread, name) \
	thread_field(ir, thread, offsetof(struct abi_thread, name))

/* Builds a test of a member of struct abi_switches. */
LLVMValueRef switch_is(struct ir *, size_t offset, bool is_on);

#define SWITCH_IS(ir, name, is_on) \
	switch_is(ir, offsetof(struct abi_switches, name), is_on)

/* No later pass may move or merge these accesses. */
LLVMValueRef volatile_load(struct ir *, LLVMTypeRef, LLVMValueRef pointer);
void volatile_store(struct ir *, LLVMValueRef value, LLVMValueRef pointer);

/* Converts a number or a pointer to an integer of so many bytes. */
LLVMValueRef build_number(struct ir *, LLVMValueRef, unsigned bytes);
void store_number(
    struct ir *, LLVMValueRef, unsigned bytes, LLVMValueRef place);

/* Calls a function of the runtime that keeps the caller's registers. */
LLVMValueRef call_preserving(
    struct ir *, const char *name, LLVMValueRef *arguments, unsigned count);

#endif
