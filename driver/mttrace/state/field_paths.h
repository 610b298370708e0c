/*
 * Follows a type's members and elements down to some bytes, and spells out the
 * path. field_names.c decides which type to ask about.
 */
#ifndef STATE_FIELD_PATHS_H
#define STATE_FIELD_PATHS_H

#include "state/field_names.h"

struct question {
	const struct mt_type *type;
	const struct mt_type *seen_as; /* Must lie there, unless NULL. */
	const char *variable;	       /* For a type with no name. */
	uint64_t offset, size;
};

/* The field has no name if the type has no `seen_as` there. */
struct field field_at(struct fields *, struct question);

/* Each unit has its own description of a type, so pointers may differ. */
bool type_is_same(const struct mt_type *, const struct mt_type *);

/* Whether it ends in an array of unknown length, or in a stand-in for one. */
bool type_is_open(const struct mt_type *);

#define NOWHERE UINT64_MAX

/*
 * How far into an `inner` the byte at `offset` in a type is, or NOWHERE.
 * `depth` bounds the recursion, and starts at 0.
 */
uint64_t type_offset_within(const struct mt_type *, uint64_t offset,
    const struct mt_type *inner, unsigned depth);

/* A name for accesses of just this offset and size. */
static inline struct field
field_exactly(const char *name, uint64_t offset, uint64_t size)
{
	return (struct field){name, offset, offset + size, .size = size};
}

/* A name for accesses of any size, from an offset on. */
static inline struct field
field_from(const char *name, uint64_t offset)
{
	return (struct field){name, offset, .high = UINT64_MAX};
}

#endif
