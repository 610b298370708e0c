/* The address of the machine instruction that makes an access. */
#ifndef PASSLIB_PC_H
#define PASSLIB_PC_H

#include "ir/ir.h"

/*
 * A constant that will be the address, or NULL if that cannot be known. It may
 * yet turn out to be a null pointer. Only static data may refer to it, and that
 * data must be in the COMDAT of the instruction's function.
 */
LLVMValueRef pc_label(struct ir *, LLVMValueRef instruction, bool is_write);

/* Replaces the instructions that have labels. Nothing may change them later. */
void pc_place_labels(struct ir *);

/* For the copy of an instruction, which must not claim its labels. */
void pc_remove_labels(const struct ir *, LLVMValueRef instruction);

#endif
