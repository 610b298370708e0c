/* Builds inline assembly that stands in for one of the program's accesses. */
#ifndef PASSLIB_ASSEMBLY_H
#define PASSLIB_ASSEMBLY_H

#include "ir/ir.h"

/* Gives a value another type that is stored in as many bytes. */
LLVMValueRef assembly_cast(struct ir *, LLVMValueRef, LLVMTypeRef to);

/* The first argument is the memory operand, of type `accessed`. */
LLVMValueRef assembly_build(struct ir *, const char *label,
    const char *instruction, const char *operands, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count, LLVMTypeRef accessed);

/* Whether a value of that type can be moved to or from the address in pieces.
 */
bool assembly_can_move(const struct ir *, LLVMValueRef address, LLVMTypeRef);

#endif
