/* A structure's members, and where the compiler would put them in any order. */
#ifndef ANALYSIS_LAYOUT_STRUCTURE_H
#define ANALYSIS_LAYOUT_STRUCTURE_H

#include <glib.h>

#include "mttrace.h"

struct structure_member {
	const char *name; /* An anonymous one goes by its first member's. */
	const char *declaration; /* "" if it is unknown. */
	const struct mt_type *type;
	uint64_t offset, size, alignment;
	unsigned bits;	/* Of a bit-field whose width is known. */
	bool is_joined; /* It shares bytes with the one before. */
};

struct structure {
	const struct mt_type *type;
	struct structure_member *members; /* In order of offset. */
	unsigned count;
	unsigned
	    implicit_count; /* Base classes and the like, which come first. */
	uint64_t size, alignment;
	bool has_tail; /* It ends in an array that may be longer. */
	bool is_packed;
	/* arrange() reproduces its layout, so it can predict other orders. */
	bool is_understood;
};

/* Whether a type is a named structure or class with members to reorder. */
bool type_is_structure(const struct mt_type *);

/* Each unit has its own description of a type. */
bool types_are_same(const struct mt_type *, const struct mt_type *);

/* Where it is defined. The line is 0 if that is unknown. */
struct mt_position type_definition(const struct mt_type *);
bool type_is_library(const struct mt_type *);

/* The last member that starts at or before an offset. It must have some. */
size_t type_member_at(const struct mt_type *, uint64_t offset);

struct structure *structure_new(const struct mt_type *);
void structure_free(struct structure *);

/* The first member that has the byte at `offset`, or else the one before it. */
unsigned structure_member_at(const struct structure *, uint64_t offset);

/* A byte of one type, seen as a byte of a type that is nested in it. */
struct nesting {
	const struct mt_type *type;
	uint64_t offset;
	bool is_element;       /* The inner one is an element of an array. */
	uint64_t array_offset; /* If so, the byte's offset in that array. */
};

/* Moves into the member or element that has the byte. False at a scalar. */
bool nesting_descend(struct nesting *);

/* Descends until it reaches `inner`. Returns false if it never does. */
bool nesting_find(struct nesting *, const struct mt_type *inner);

#define OFFSET_APART UINT64_MAX

struct arrangement {
	unsigned *order;   /* Of all the members' indexes. */
	uint64_t *offsets; /* By member; OFFSET_APART if it was split off. */
	uint64_t size;
};

/* It starts as the structure was declared. */
struct arrangement *arrangement_new(const struct structure *);
struct arrangement *arrangement_copy(
    const struct structure *, const struct arrangement *);
void arrangement_free(struct arrangement *);

/* Lays out the first `count` members of the order, and splits off the rest. */
void arrange(const struct structure *, struct arrangement *, unsigned count);

bool arrangements_are_same(const struct structure *, const struct arrangement *,
    const struct arrangement *);

#endif
