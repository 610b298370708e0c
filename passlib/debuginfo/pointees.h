/* What each pointer in a module points into. */
#ifndef PASSLIB_POINTEES_H
#define PASSLIB_POINTEES_H

#include "debuginfo/pointer_variables.h"

struct pointers *pointers_new(
    struct ir *, struct shapes *, const struct pointer_variables *);
void pointers_free(struct pointers *);

/* Follows the declarations through a function's instructions. */
void pointers_infer(struct pointers *, LLVMValueRef function);

/* Where an instruction's access through `pointer` falls. */
struct shape_location pointers_access(
    struct pointers *, LLVMValueRef instruction, LLVMValueRef pointer);

/* What a call's result is used to point to, or NULL. */
const struct shape *pointers_result(struct pointers *, LLVMValueRef call);

#endif
