/* One level of least-recently-used, write-allocate cache. */
#ifndef ANALYSIS_CACHE_LEVEL_H
#define ANALYSIS_CACHE_LEVEL_H

#include <stddef.h>
#include <stdint.h>

struct cache_geometry {
	uint64_t size, ways, line;
};

/* Why a level cannot be modelled, or NULL if it can. */
const char *cache_geometry_fault(const struct cache_geometry *);

struct level {
	/*
	 * A row for each set, most recent first. A line's tag is the
	 * complement of its number, so that zeroed memory is an empty cache.
	 */
	uint64_t *tags;
	void *memory; /* Holds the tags. */
	uint64_t sets, ways;
	uint64_t stride; /* Of rows, which may end in zeros. */
	unsigned shift;	 /* From an address to its line. */
};

/* An address in one line, and two numbers that are the caller's own. */
struct touch {
	uint64_t address;
	uint32_t site, event;
};

struct level level_new(const struct cache_geometry *);
void level_clear(struct level *);

/* Makes the touches in order. Keeps those that miss, and returns how many. */
size_t level_sift(const struct level *, struct touch *, size_t count);

#endif
