/* Builds the code that finds where a library call reads or writes. */
#ifndef PASSLIB_MEASURE_H
#define PASSLIB_MEASURE_H

#include "libc/libc_call.h"

/* Nothing is touched if `size`, an i64, is 0. */
struct extent {
	LLVMValueRef start, size;
};

static inline bool
range_is_known_before(const struct libc_range *range)
{
	return range->measure < LIBC_ON_SUCCESS;
}

/*
 * Builds before the instruction `place`, which is the call itself if the range
 * is known before it. Lists of buffers are not measured here.
 */
struct extent measure_range(struct ir *, LLVMValueRef call,
    const struct libc_range *, LLVMValueRef place);

/* The bytes of a string with its NUL, up to `limit` unless that is NULL. */
LLVMValueRef measure_string(
    struct ir *, LLVMValueRef string, LLVMValueRef limit);

#endif
