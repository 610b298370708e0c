/* What each pointer in a module points into. */
#ifndef PASSLIB_POINTEES_H
#define PASSLIB_POINTEES_H

#include "debuginfo/shapes.h"

struct pointers *pointers_new(struct ir *, struct shapes *);
void pointers_free(struct pointers *);

/* Notes that the source calls `value` a pointer to `shape`, if not NULL. */
void pointers_declare(
    struct pointers *, LLVMValueRef value, const struct shape *shape);

/* Follows the declarations through a function's instructions. */
void pointers_infer(struct pointers *, LLVMValueRef function);

/* Where an instruction's access through `pointer` falls. */
struct shape_location pointers_access(
    struct pointers *, LLVMValueRef instruction, LLVMValueRef pointer);

#endif
