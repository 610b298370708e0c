/* One access, and what the files that describe accesses share. */
#ifndef PASSLIB_RANGE_H
#define PASSLIB_RANGE_H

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

#define ACCESS_MAX 16

/* Builds the address in space 0 that a pointer stands for. */
LLVMValueRef access_flat_address(struct ir *, LLVMValueRef pointer);

struct access access_range(
    struct ir *, LLVMValueRef pointer, LLVMValueRef size, bool is_write);

#endif
