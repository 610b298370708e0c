/* Names for the bytes of a typed object, such as "node.child[]". */
#ifndef STATE_FIELD_NAMES_H
#define STATE_FIELD_NAMES_H

#include "state/field_paths.h"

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

struct field field_of_variable(
    struct fields *, const struct mt_variable *, struct field_query);

/* `type` is what the block starts with, or NULL. */
struct field field_of_block(struct fields *, const struct mt_type *type,
    enum repetition, struct field_query);

/* For a block of `size` bytes, which may have been asked for as an array. */
enum repetition type_repetition(
    const struct mt_type *, uint64_t size, bool is_array);

#endif
