/* Recognises the instructions that are not the program's own. */
#ifndef PASSLIB_FOREIGN_H
#define PASSLIB_FOREIGN_H

#include "ir/ir.h"

/* Whether a sanitizer or a coverage tool added the instruction. */
bool foreign_instruction(const struct ir *, LLVMValueRef instruction);

/* Whether a function's parameter, or a call's argument, is `swifterror`. */
bool foreign_is_error_slot(LLVMValueRef holder, unsigned index);

/* Makes such slots, and their loads and stores, count as foreign. */
void foreign_mark_error_slots(struct ir *, LLVMValueRef function);

#endif
