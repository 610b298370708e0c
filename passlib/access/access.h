/* Which memory an instruction reads and writes. */
#ifndef PASSLIB_ACCESS_H
#define PASSLIB_ACCESS_H

#include <stdbool.h>

#include "ir/ir.h"

enum access_shape {
	ACCESS_RANGE,	  /* `size` bytes at `address`; nothing if that is 0. */
	ACCESS_MASKED,	  /* Lane n is n * `size` bytes past `address`. */
	ACCESS_SCATTERED, /* `address` is a vector, with a pointer per lane. */
	ACCESS_PACKED	  /* The active lanes are adjacent, from `address`. */
};

struct access {
	enum access_shape shape;
	bool is_write, is_atomic;
	bool is_late;	      /* `size` is only known after the instruction. */
	LLVMValueRef address; /* In address space 0. */
	LLVMValueRef size;    /* An i64: of the range, or of one lane. */
	LLVMValueRef mask;    /* A vector of i1; NULL for a range. */
	/*
	 * The value that is moved, or NULL. For a load or an atomic, it may be
	 * defined by the instruction or just after it.
	 */
	LLVMValueRef value;
};

#define ACCESS_MAX 2

/*
 * Describes the accesses of an instruction in order, and returns how many it
 * makes. Calls of memcpy() and its kin count; the rest of libc does not. May
 * build operands around the instruction, marked as mtcc's own.
 */
unsigned access_describe(struct ir *, LLVMValueRef instruction, bool with_value,
    struct access accesses[ACCESS_MAX]);

#endif
