/* A source type as a layout in memory, without typedefs or qualifiers. */
#ifndef PASSLIB_SHAPE_H
#define PASSLIB_SHAPE_H

#include "debuginfo/type.h"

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

/* How many of a record's members start at or before `offset`. */
size_t members_through(const struct type *record, uint64_t offset);

/* What types.h shows of a shape: NULL unless it is an array or a record. */
const struct type *shape_type(const struct shape *);

/*
 * Moves into the element or member that holds the byte. Returns false at a
 * scalar, in padding, and where members overlap.
 */
bool location_descend(struct shape_location *);

/* Whether `inner` is the same byte as `outer`, in a shape nested there. */
bool location_encloses(
    struct shape_location outer, struct shape_location inner);

#endif
