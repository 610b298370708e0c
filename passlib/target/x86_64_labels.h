/* The members of struct target that the kind `pc` needs, for x86-64. */
#ifndef PASSLIB_X86_64_LABELS_H
#define PASSLIB_X86_64_LABELS_H

#include "ir/ir.h"

bool x86_64_can_label_access(const struct ir *, LLVMValueRef instruction);
void x86_64_label_access(struct ir *, LLVMValueRef instruction,
    const char *before_load, const char *before_store);

#endif
