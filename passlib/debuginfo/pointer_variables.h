/*
 * What the source's variables say that a value points to. Casts leave no trace
 * in the IR, so one value may be several variables of different types. Each of
 * those then holds only within its own scope.
 */
#ifndef PASSLIB_POINTER_VARIABLES_H
#define PASSLIB_POINTER_VARIABLES_H

#include "debuginfo/shapes.h"

struct pointer_variables *pointer_variables_new(struct ir *);
void pointer_variables_free(struct pointer_variables *);

/* `shape` is NULL for `void`, and `scope` for what holds everywhere. */
void pointer_variables_add(struct pointer_variables *, LLVMValueRef value,
    const struct shape *shape, LLVMMetadataRef scope);

/* The shape that holds where `user` stands, or NULL. */
const struct shape *pointer_variables_shape(
    const struct pointer_variables *, LLVMValueRef value, LLVMValueRef user);

#endif
