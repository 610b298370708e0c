/* Which memory an instruction reads and writes. */
#ifndef PASSLIB_ACCESS_H
#define PASSLIB_ACCESS_H

#include "access/range.h"

/*
 * Describes the accesses of an instruction in order, and returns how many it
 * makes. Calls of memcpy() and its kin count; the rest of libc does not. May
 * build operands around the instruction, marked as mtcc's own. Warns of an
 * intrinsic whose accesses cannot be described.
 */
unsigned access_describe(struct ir *, LLVMValueRef instruction, bool with_value,
    struct access accesses[ACCESS_MAX]);

#endif
