/* Builds the instructions that write the log. */
#ifndef PASSLIB_EMIT_H
#define PASSLIB_EMIT_H

#include "record/layout/groups.h"

void emit_writes(const struct layout *, LLVMValueRef descriptor);

#endif
