/*
 * The arguments of a call, or the parameters of a function, for code that
 * treats both alike. They are numbered from 1, as LLVM's attributes are.
 */
#ifndef PASSLIB_ARGUMENTS_H
#define PASSLIB_ARGUMENTS_H

#include "ir/ir.h"

unsigned argument_count(LLVMValueRef call_or_function);
LLVMValueRef argument_at(LLVMValueRef call_or_function, unsigned number);

/* Number 0 stands for the result. A call's callee is not consulted. */
LLVMAttributeRef argument_attribute(
    LLVMValueRef call_or_function, unsigned number, const char *name);
bool argument_has_attribute(
    LLVMValueRef call_or_function, unsigned number, const char *name);

#endif
