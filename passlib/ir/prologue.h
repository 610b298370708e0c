#ifndef PASSLIB_PROLOGUE_H
#define PASSLIB_PROLOGUE_H

#include "ir/ir.h"

/* Keeps the place where a debugger stops. Call it before helpers are inlined.
 */
void prologue_restore(struct ir *, LLVMValueRef function);

#endif
