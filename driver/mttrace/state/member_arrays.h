/* Finds the arrays in a structure that an overrun could leave unnoticed. */
#ifndef STATE_MEMBER_ARRAYS_H
#define STATE_MEMBER_ARRAYS_H

#include "mttrace.h"

/* An array that has other members after it. */
struct member_array {
	uint64_t offset; /* Of the byte that was asked about, within it. */
	uint64_t size, stride;
	uint64_t rest; /* From its start to the end of its structure. */
	bool is_first;
};

/* Finds the innermost one that has the byte at `offset` in a type, or NULL. */
bool member_array_find(
    const struct mt_type *, uint64_t offset, struct member_array *);

#endif
