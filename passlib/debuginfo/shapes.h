/* The source's types as layouts in memory, without typedefs or qualifiers. */
#ifndef PASSLIB_SHAPES_H
#define PASSLIB_SHAPES_H

#include "debuginfo/type.h"
#include "ir/ir.h"

enum shape_kind { SHAPE_SCALAR, SHAPE_POINTER, SHAPE_ARRAY, SHAPE_RECORD };

struct shape {
	struct type type; /* A record's members are in order of offset. */
	enum shape_kind kind;
	const struct shape *target; /* The element, or the pointee if any. */
	const struct shape **parts; /* One for each member. */
	bool is_open; /* It is, or ends in, an array of unknown length. */
};

/* So many bytes into a shape, which is NULL if nothing is known. */
struct shape_location {
	const struct shape *shape;
	uint64_t offset;
};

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

/* What types.h shows of a shape: NULL unless it is an array or a record. */
const struct type *shape_type(const struct shape *);

/*
 * Moves into the element or member that holds the spot. Returns false at a
 * scalar, in padding, and where members overlap.
 */
bool location_descend(struct shape_location *);

/* Whether the second spot is the first, seen from a shape nested in it. */
bool location_encloses(
    struct shape_location outer, struct shape_location inner);

#endif
