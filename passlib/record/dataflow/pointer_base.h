/*
 * Finds the pointer that another is an offset from. It looks through address
 * arithmetic, phis, and the variables in which unoptimised code keeps pointers.
 */
#ifndef PASSLIB_POINTER_BASE_H
#define PASSLIB_POINTER_BASE_H

#include "record/function/traced.h"

struct pointer_base {
	LLVMValueRef value; /* NULL if there are several, or too many steps. */
	int64_t offset;	    /* Unless it varies. */
	bool varies;
	bool is_fixed; /* It has one value in each call of the function. */
};

struct base_finder {
	const struct traced_function *traced;
	GHashTable *variables; /* What is known of each alloca. */
};

void base_finder_init(struct base_finder *, const struct traced_function *);
void base_finder_dispose(struct base_finder *);

struct pointer_base base_find(struct base_finder *, LLVMValueRef pointer);

/* Whether a value is a local that only this function's accesses can reach. */
bool base_is_private(struct base_finder *, LLVMValueRef);

/* Whether a value is a getelementptr, as an instruction or as a constant. */
bool is_element_address(LLVMValueRef);

/*
 * Index `n` of a getelementptr, from 1, is applied to `*type`. This replaces
 * that with the type of the element, and adds the element's offset. It returns
 * false if the offset is not a constant.
 */
bool element_step(const struct ir *, LLVMValueRef address, unsigned n,
    LLVMTypeRef *type, int64_t *offset);

#endif
