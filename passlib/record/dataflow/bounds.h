/* Finds the variable or the member array that a pointer must stay within. */
#ifndef PASSLIB_BOUNDS_H
#define PASSLIB_BOUNDS_H

#include "record/dataflow/pointer_base.h"

struct bound {
	LLVMValueRef start; /* NULL if there is none, or none worth checking. */
	uint64_t size;
	unsigned provenance; /* enum mt_provenance. */
};

struct pointer_use {
	LLVMValueRef pointer;
	LLVMValueRef size;   /* NULL for a call's argument. */
	LLVMValueRef before; /* Where to build what is needed. */
	const struct pointer_base *base;
	bool is_range;	/* A library function or a block copy makes it. */
	bool is_string; /* That function stops at the end of a string. */
	bool has_type;	/* Its site names the structure that it is in. */
};

struct bound bound_find(
    struct base_finder *, struct traced_function *, const struct pointer_use *);

#endif
