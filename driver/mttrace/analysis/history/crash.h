/* Finds where a process died, and the loads that gave it a bad address. */
#ifndef ANALYSIS_HISTORY_CRASH_H
#define ANALYSIS_HISTORY_CRASH_H

#include "analysis/history/origins.h"

#define MAX_ORIGINS 2

struct crash {
	struct snapshot signal;
	/* The access that faulted, or the free that was refused, if known. */
	struct snapshot culprit;
	bool has_address;
	uint64_t address; /* Of either, or else of the signal. */
	bool overflowed_stack;
	bool is_in_allocator; /* The damage may be anywhere in the heap. */
};

/* False if the trace does not show the process's death by a signal. */
bool crash_find(struct looker *, const struct mt_process *, struct crash *);

/* Returns how many it found. Only guesses come several at a time. */
size_t origins_of_crash(struct session *, struct looker *, const struct crash *,
    struct lead[MAX_ORIGINS]);

#endif
