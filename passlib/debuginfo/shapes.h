/* Converts a module's debug types to shapes, and owns those. */
#ifndef PASSLIB_SHAPES_H
#define PASSLIB_SHAPES_H

#include "debuginfo/shape.h"
#include "ir/ir.h"

struct shapes *shapes_new(struct ir *);
void shapes_free(struct shapes *);

/* Learns a debug type and all that it leads to. NULL for `void`. */
const struct shape *shapes_add(struct shapes *, LLVMMetadataRef type);

/* The record that a TBAA type node stands for, if there is just one. */
const struct shape *shapes_tagged(struct shapes *, LLVMMetadataRef);

/* The record that an LLVM structure was made from, if there is just one. */
const struct shape *shapes_by_structure(struct shapes *, LLVMTypeRef);

/* A type for bytes that were split off a record: the members among them. */
const struct type *shapes_piece(
    struct shapes *, struct shape_location, uint64_t size);

#endif
