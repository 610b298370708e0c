/* Names for the bytes of a typed object, such as "node.child[]". */
#ifndef STATE_FIELD_NAMES_H
#define STATE_FIELD_NAMES_H

#include "mttrace.h"

/* Whether a block is an array of its type. */
enum repetition {
	REPEATS_NOT,
	REPEATS_PERHAPS, /* Only its size suggests so. */
	REPEATS_SURELY
};

/* The bytes that are to be named, and what the code took them for. */
struct field_query {
	uint64_t offset, size;
	const struct mt_site *site;
};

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

struct field field_of_variable(
    struct fields *, const struct mt_variable *, struct field_query);

/* `type` is what the block starts with, or NULL. */
struct field field_of_block(struct fields *, const struct mt_type *type,
    enum repetition, struct field_query);

/* For a block of `size` bytes, which may have been asked for as an array. */
enum repetition type_repetition(
    const struct mt_type *, uint64_t size, bool is_array);

/* Whether the byte at `offset` in a type belongs to an `inner`. */
bool type_encloses(
    const struct mt_type *, uint64_t offset, const struct mt_type *inner);

#endif
