/* The static data of hook_abi.h, as LLVM constants. */
#ifndef PASSLIB_DATA_H
#define PASSLIB_DATA_H

#include "hooks/context.h"

struct site {
	const struct position *position;
	const char *block; /* May be NULL, like `pc`. */
	unsigned size;
	bool is_write;
	LLVMValueRef pc;
};

/* A constant string, or a null pointer for NULL. */
LLVMValueRef data_string(struct hook_context *, const char *text);

/* A struct abi_site, which is kept or discarded with `owner` if not NULL. */
LLVMValueRef data_site(struct hook_context *, struct site, LLVMValueRef owner);

/* A constant struct abi_hook. `name` may be NULL. */
LLVMValueRef data_hook(struct hook_context *, const char *name);

/* A private variable that starts as a structure of these fields. */
LLVMValueRef data_variable(
    struct hook_context *, LLVMValueRef *fields, unsigned count);

/* A function that the link need not define. */
LLVMValueRef data_weak_function(struct hook_context *, const char *name);

/* Lets the linker keep one of the copies that translation units make. */
void data_share(struct hook_context *, LLVMValueRef global);

#endif
