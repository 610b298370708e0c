/* Access and branch hooks. */
#ifndef PASSLIB_ACCESS_BRANCH_H
#define PASSLIB_ACCESS_BRANCH_H

#include "hooks/context.h"

void access_hooks_add(struct hook_context *, LLVMValueRef function);
void branch_hooks_add(struct hook_context *, LLVMValueRef function);

#endif
