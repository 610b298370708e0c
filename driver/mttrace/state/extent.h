/* The cache lines that an access touches. */
#ifndef STATE_EXTENT_H
#define STATE_EXTENT_H

#include "mttrace.h"

/*
 * A length this great is most likely a negative number that is about to kill
 * the program, and following it would take hours.
 */
#define EXTENT_LIMIT (UINT64_C(1) << 31)

/* Line numbers, both included. */
struct extent {
	uint64_t first, last;
};

static inline bool
is_access(const struct mt_event *event)
{
	return event->kind <= MT_STORE;
}

/* A quick test, which is false for some odd accesses that extent_of() trims. */
static inline bool
is_within_line(const struct mt_event *access, unsigned shift)
{
	return access->size <= -(access->address | UINT64_MAX << shift);
}

/* Says, once, that such an access was cut short. Returns 1. */
uint64_t extent_cut(const struct mt_event *access);

/* The bytes that models follow: only the first, if the length is absurd. */
static inline uint64_t
extent_bytes(const struct mt_event *access)
{
	bool is_sound = access->size < EXTENT_LIMIT &&
	    access->address + access->size > access->address;

	return is_sound ? access->size : extent_cut(access);
}

/* Lines have 2^shift bytes, and `shift` is at least 1. */
static inline struct extent
extent_of(const struct mt_event *access, unsigned shift)
{
	return (struct extent){access->address >> shift,
	    (access->address + extent_bytes(access) - 1) >> shift};
}

#endif
