/*
 * Runs the first level of cache over a part of the run, with no knowledge of
 * what came before it, so that parts can be scanned at the same time.
 *
 * Each thread's cache starts empty. An access that hits there would hit in the
 * real cache too. One that misses would miss too, unless its set was not yet
 * full. The misses are therefore listed, and when the parts are merged, the
 * real cache settles the first few of each set and takes over the part's
 * contents.
 */
#ifndef ANALYSIS_CACHE_PART_MISSES_H
#define ANALYSIS_CACHE_PART_MISSES_H

#include "analysis/cache/hierarchy.h"
#include "input/session.h"

/* Consecutive lines of one access or prefetch that missed in the part. */
struct part_miss {
	uint64_t address; /* The first that it touched in them. */
	uint32_t site;
	uint16_t count;
	uint8_t kind;	     /* enum mt_kind. */
	bool is_counted : 1; /* It is an access that passes the filters. */
	bool is_first : 1;   /* Of those for its event. */
};

/* The geometry must be one that hinted_level_suits(). */
struct part_misses *part_misses_new(const struct cache_geometry *);
void part_misses_free(struct part_misses *);

/*
 * Runs a span's accesses and prefetches through the cache. For each access that
 * passes the filters, it adds the number of its lines to `touches[site]`, and
 * picks it if it missed.
 */
void part_misses_scan(struct part_misses *, const struct span *,
    uint64_t *touches, uint64_t *picks);

/* `missed` has the number of the lines that truly missed in each level. */
typedef void part_miss_counter(void *context, const struct part_miss *,
    const unsigned missed[CACHE_LEVELS]);

/* Calls `count` for each counted miss, in order, and empties the part. */
void part_misses_merge(struct part_misses *, struct caches *,
    part_miss_counter *count, void *context);

#endif
