#ifndef PASSLIB_PROLOGUE_H
#define PASSLIB_PROLOGUE_H

#include "ir/ir.h"

/* Keeps a debugger's breakpoint in place. Call it before inlining helpers. */
void prologue_restore(struct ir *, LLVMValueRef function);

#endif
