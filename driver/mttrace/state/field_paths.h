/*
 * Follows a type's members and elements down to some bytes, and spells out the
 * path. field_names.c decides which type to ask about.
 */
#ifndef STATE_FIELD_PATHS_H
#define STATE_FIELD_PATHS_H

#include "mttrace.h"

/* A name, and the other accesses by the same site that would get it too. */
struct field {
	const char *name;   /* As from object_map_field(). */
	uint64_t low, high; /* They lie within these offsets, */
	uint64_t size;	    /* and have this size, unless it is 0. */
	uint64_t period;    /* Offsets are taken modulo this, unless it is 0. */
};

static inline bool
field_covers(const struct field *field, uint64_t offset, uint64_t size)
{
	if (field->period != 0)
		offset %= field->period;
	return offset >= field->low && offset + size <= field->high &&
	    (field->size == 0 || field->size == size);
}

struct fields *fields_new(void);
void fields_free(struct fields *);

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

/* Whether the byte at `offset` in a type belongs to an `inner`. */
bool type_encloses(
    const struct mt_type *, uint64_t offset, const struct mt_type *inner);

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
