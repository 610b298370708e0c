/*
 * Where did a value come from? A trace has no registers, so the load behind a
 * value is found from the plan's flows, or failing that by the value itself.
 */
#ifndef ANALYSIS_HISTORY_ORIGINS_H
#define ANALYSIS_HISTORY_ORIGINS_H

#include "analysis/history/look_back.h"
#include "base/address_range.h"

/* Null pointers and small numbers are too common to be told apart by value. */
#define COMMON_VALUES 4096

/* An event that took some bytes from memory: a load, or realloc()'s free. */
struct lead {
	struct snapshot load;
	struct address_range range;
	bool is_index; /* The pointer was sound, and this was added to it. */
	bool is_guess;
};

/*
 * Finds where a lead's bytes were copied from, by the last write to them.
 * Unless it `follows_values`, only a block copy or realloc() counts.
 */
bool origin_of_lead(struct looker *, const struct lead *, bool follows_values,
    struct lead *origin);

/* The load that gave the first pointer argument to the snapshot's function. */
uint32_t argument_site(const struct snapshot *);

/* Up to eight bytes of a value, from `offset`. */
uint64_t value_word(const struct mt_value *, size_t offset, size_t size);

#endif
