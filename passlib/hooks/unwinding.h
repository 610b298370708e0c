/* Makes leave hooks run after exceptions, longjmp() and exit(). */
#ifndef PASSLIB_UNWINDING_H
#define PASSLIB_UNWINDING_H

#include "hooks/context.h"

/* Must be called before inlining. */
void unwinding_watch_pads(struct hook_context *, LLVMValueRef function);

/* Must be called after inlining. */
void unwinding_finish(struct hook_context *, LLVMValueRef function);

#endif
