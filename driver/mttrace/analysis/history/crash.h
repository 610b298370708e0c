/*
 * Works backwards from a crash. A trace has no registers, so the load behind
 * a pointer is found from what the compiler said of the site, or by its value.
 */
#ifndef ANALYSIS_HISTORY_CRASH_H
#define ANALYSIS_HISTORY_CRASH_H

#include "base/address_range.h"
#include "state/event_cursor.h"

#define MAX_ORIGINS 2

struct crash {
	struct snapshot signal;
	/* The access that faulted, or the free that was refused, if known. */
	struct snapshot culprit;
	bool has_address;
	uint64_t address; /* Of either, or else of the signal. */
	bool overflowed_stack;
};

/* A load, and those of its bytes that went on to do harm. */
struct lead {
	struct snapshot load;
	struct address_range range;
	bool is_index; /* The pointer was sound, and this was added to it. */
	bool is_guess;
};

/* False if the trace does not show the process's death by a signal. */
bool crash_find(struct cursor *, const struct mt_process *, struct crash *);

/* Returns how many it found. Only guesses come several at a time. */
size_t origins_of_crash(
    struct cursor *, const struct crash *, struct lead[MAX_ORIGINS]);

/* Where a store got the bytes that it put in `range`. False if not known. */
bool origin_of_store(struct cursor *, const struct snapshot *store,
    struct address_range range, struct lead *);

#endif
