/* Writes the members of a structure as source code, from their debug types. */
#ifndef PASSLIB_DECLARATION_H
#define PASSLIB_DECLARATION_H

#include "ir/ir.h"

/*
 * A member's declaration without its semicolon, such as "struct node *next[2]",
 * or "" if its type cannot be written. The caller frees it with g_free().
 */
char *member_declaration(struct ir *, LLVMMetadataRef member);

/* "struct", "class", "union" or "enum". */
const char *type_keyword(LLVMMetadataRef type);

/* The file that a type is defined in, or "". The caller frees it. */
char *type_file(struct ir *, LLVMMetadataRef type);

#endif
