/*
 * Finds the cache lines that threads contend for, in two passes: the first
 * picks out suspects cheaply, and the second notes who uses which bytes.
 */
#ifndef ANALYSIS_CACHE_SHARED_LINES_H
#define ANALYSIS_CACHE_SHARED_LINES_H

#include "input/session.h"
#include "state/object_map.h"

/* One thread's use of one field in one line, from one site. */
struct party {
	uint64_t line;
	const char *field; /* Or NULL. */
	uint32_t thread, site;

	const struct object *object;
	uint64_t serial; /* Of the place that it last used. */
	uint64_t bytes;	 /* A bit for each 64th of the line, or each byte. */
	uint64_t accesses, passed;
	uint64_t first_span, last_span;
	bool is_write;
};

/* A line that is shared in one way. A line may be shared in both. */
struct contention {
	uint64_t address;
	bool is_true;	     /* The threads use the same bytes. */
	bool is_interleaved; /* If not, they were only seen to take turns. */
	/* The accesses that could have had to fetch it from another thread. */
	uint64_t accesses;
	const struct party *const *parties; /* Busiest first. */
	size_t party_count;
};

typedef void contention_handler(const struct contention *, void *context);

/*
 * Reads the session and hands over each contention, which lasts for the call.
 * `line_size` is a power of two, and at least 2. Returns whether any access
 * passed the filters.
 */
bool sharing_find(
    struct session *, uint64_t line_size, contention_handler *, void *context);

#endif
