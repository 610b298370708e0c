/* Prints instructions as LLVM does, without flags, alignment or metadata. */
#ifndef PASSLIB_PRINTER_H
#define PASSLIB_PRINTER_H

#include <glib.h>

#include "ir/ir.h"

/* Numbers a function's unnamed values, other than mtcc's own. */
GHashTable *printer_number_values(const struct ir *, LLVMValueRef function);

/* Returns an unnamed block's label, such as "%7". The caller frees it. */
char *printer_block_label(LLVMBasicBlockRef, GHashTable *numbers);

/* `operands` are those to show. The caller frees the text. */
char *printer_instruction_text(
    LLVMValueRef instruction, const GPtrArray *operands, GHashTable *numbers);

/* These give "" for an opcode that has no name here. */
const char *printer_opcode_name(LLVMOpcode);
const char *printer_opcode_of(LLVMValueRef instruction);

#endif
