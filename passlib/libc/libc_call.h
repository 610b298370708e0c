/* Matches calls with rows of the table of library functions. */
#ifndef PASSLIB_LIBC_CALL_H
#define PASSLIB_LIBC_CALL_H

#include "ir/ir.h"
#include "libc_table.h"

/* The callee's row, if it has one and the call has its signature; or NULL. */
const struct libc_function *libc_row_of(LLVMValueRef instruction);

/* Whether a call's callee has a body in this module, which is then traced. */
bool libc_is_replaced(LLVMValueRef call);

/* The effects of an instruction's callee, as enum libc_effect. */
unsigned libc_effects_of(LLVMValueRef instruction);

/* Argument `number`, from 1; the call for LIBC_RESULT; and NULL for 0. */
LLVMValueRef libc_argument(LLVMValueRef call, int number);

/* The string in the constant that `pointer` is the address of, or NULL. */
const char *constant_text(LLVMValueRef pointer);

#endif
