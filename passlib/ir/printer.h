/* An instruction as LLVM writes it, less flags, alignment and metadata. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include <glib.h>

#include "ir.h"

/* Numbers a function's unnamed values, other than mtcc's own. */
GHashTable *ir_text_number(const struct ir *, LLVMValueRef function);

/* What the IR calls a block with no name: "%7". The caller frees it. */
char *ir_text_label(LLVMBasicBlockRef, GHashTable *numbers);

/* `operands` are those to show. The caller frees the text. */
char *ir_text_of(
    LLVMValueRef instruction, const GPtrArray *operands, GHashTable *numbers);

#endif
