/*
 * Drops the accesses that cannot change a cache. Touching the line that a set
 * touched last is a hit and leaves its LRU order alone, and most accesses are
 * like that. The filter knows only what it has seen since it was reset, so it
 * keeps the first access to each set, and the cache itself settles that one.
 */
#ifndef ANALYSIS_CACHE_REPEAT_FILTER_H
#define ANALYSIS_CACHE_REPEAT_FILTER_H

#include "analysis/cache/level.h"
#include "input/session.h"

/* A cache with more sets than this has several to a group. */
#define REPEAT_FILTER_GROUPS 128

struct repeat_filter {
	unsigned shift;
	uint64_t group_mask;
	uint64_t last_lines[REPEAT_FILTER_GROUPS];
};

/* Lines whose numbers differ under this mask are in different sets. */
uint64_t repeat_filter_mask(const struct cache_geometry *);

/* Needed at first, and on turning to another thread's cache. */
void repeat_filter_reset(struct repeat_filter *, const struct cache_geometry *);

/*
 * Picks the prefetches, and the accesses that may change the cache. For each
 * access that passes the session's filters, it adds the number of its lines to
 * `touches[site]`.
 */
void repeat_filter_scan(struct repeat_filter *, const struct span *,
    uint64_t *touches, uint64_t *picks);

#endif
