/* The source's types, for naming fields: from debug information. */
#ifndef PASSLIB_TYPES_H
#define PASSLIB_TYPES_H

#include <stddef.h>
#include <stdint.h>

#include "ir.h"

/* The fields mean what those of struct mt_member and struct mt_type do. */
struct member {
	const char *name;
	uint64_t offset, size;
	const struct type *type;
};

/* One object for each type, which lasts as its table does. */
struct type {
	const char *name;
	uint64_t size, stride;
	const struct type *element;
	const struct member *members;
	size_t member_count;
};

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

#endif
