/*
 * Symbols are the variables whose addresses the trace states once instead of
 * logging them: a function's fixed allocas, and the globals that it names.
 */
#ifndef PASSLIB_SYMBOLS_H
#define PASSLIB_SYMBOLS_H

#include "record/function/traced.h"

void symbols_find(struct traced_function *);

/* Whether a value is a local, or a global with one address in all threads. */
bool symbol_is_known(const struct traced_function *, LLVMValueRef);
uint32_t symbol_number(struct traced_function *, LLVMValueRef);

/* Adds a symbol for a place in the code, and returns its number. */
uint32_t symbol_add_label(struct traced_function *, LLVMValueRef label);

#endif
