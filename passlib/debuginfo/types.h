/* The source's types, for naming fields: from debug information. */
#ifndef PASSLIB_TYPES_H
#define PASSLIB_TYPES_H

#include "debuginfo/type.h"
#include "ir/ir.h"

struct types;

/* Call before the module is changed. Costs nothing without -g. */
struct types *types_new(struct ir *);
void types_free(struct types *);

/*
 * The type of a global or an alloca, or NULL if it is scalar or unknown. Sets
 * *name only if the source's name for it is known.
 */
const struct type *type_of_variable(
    struct types *, LLVMValueRef storage, const char **name);

/* The type that an access through `pointer` is *offset bytes into, or NULL. */
const struct type *type_of_access(struct types *, LLVMValueRef instruction,
    LLVMValueRef pointer, uint64_t *offset);

/* The record that a call's result is used to point to, or NULL. */
const struct type *type_of_result(struct types *, LLVMValueRef call);

/* Whether an inlined copy of a function has `number` as a parameter. */
bool types_was_given(struct types *, const char *symbol, uint64_t number);

/* The greatest constant above 1 that has replaced a parameter, or 0. */
uint64_t types_fixed_parameter(const struct types *, LLVMValueRef function);

#endif
