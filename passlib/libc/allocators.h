/* Recognises the calls that allocate and free, by a row or by attributes. */
#ifndef PASSLIB_ALLOCATORS_H
#define PASSLIB_ALLOCATORS_H

#include "libc/libc_call.h"

/* Marks the functions that `allocator` and `deallocator` rules match. */
#define MARK_ALLOCATOR "mtcc-allocator"

struct allocator {
	struct libc_block block; /* Its family is MT_NO_FAMILY for any other. */
	bool guesses_size;	 /* The function is only declared `malloc`. */
};

struct allocator allocator_of(LLVMValueRef call);

/* Whether the C library's malloc() may be what serves a family. */
static inline bool
family_uses_malloc(enum mt_family family)
{
	return family == MT_MALLOC || family == MT_NEW ||
	    family == MT_NEW_ARRAY;
}

/* Whether a function is the program's own malloc(), operator new or the like.
 */
bool function_is_allocator(LLVMValueRef function);

#endif
