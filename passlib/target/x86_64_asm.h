/* Turns an access into x86-64 inline assembly that does the same. */
#ifndef PASSLIB_X86_64_ASM_H
#define PASSLIB_X86_64_ASM_H

#include "ir/ir.h"

bool asm_can_replace(const struct ir *, LLVMValueRef instruction);

/*
 * Erases the instruction. The two pieces of assembly go just before the first
 * machine instruction that loads, and the first that stores.
 */
void asm_replace(struct ir *, LLVMValueRef instruction, const char *before_load,
    const char *before_store);

#endif
