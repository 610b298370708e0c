/* Writes PLAN_DECLARATIONS from debug information. Rows count from 1 here. */
#ifndef PASSLIB_STATE_DECLARATIONS_H
#define PASSLIB_STATE_DECLARATIONS_H

#include "ir/ir.h"
#include "record/plan/plan_writer.h"

struct declarations;

struct declarations *declarations_new(struct ir *, struct plan_writer *);
void declarations_free(struct declarations *);

uint32_t declarations_add(struct declarations *, struct plan_declaration);

/* The pointer is valid until the next row is added. */
struct plan_declaration *declarations_row(struct declarations *, uint32_t row);

/* Returns 0 for NULL, which is void. The row is filled in by the end. */
uint32_t declarations_type(struct declarations *, LLVMMetadataRef);

/* Adds the types that only casts mention, and fills in all types' rows. */
void declarations_finish(struct declarations *);

/* The string of a type's or a function's name, with its namespaces. */
uint32_t declarations_name(struct declarations *, LLVMMetadataRef);

#endif
