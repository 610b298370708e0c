/* Turns an access into x86-64 inline assembly that does the same. */
#ifndef PASSLIB_PIN_H
#define PASSLIB_PIN_H

#include "ir.h"

bool pin_is_possible(const struct ir *, LLVMValueRef instruction);

/*
 * Erases the instruction. The two pieces of assembly go just before the first
 * machine instruction that loads, and the first that stores.
 */
void pin_replace(struct ir *, LLVMValueRef instruction, const char *before_load,
    const char *before_store);

#endif
