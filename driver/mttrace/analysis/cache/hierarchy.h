/*
 * Three levels of least-recently-used, write-allocate cache. Each thread has
 * the first two to itself. A level sees only the misses of the one before it.
 */
#ifndef ANALYSIS_CACHE_HIERARCHY_H
#define ANALYSIS_CACHE_HIERARCHY_H

#include "analysis/cache/causes.h"
#include "analysis/cache/level.h"
#include "mttrace.h"

enum { CACHE_L1, CACHE_L2, CACHE_LLC, CACHE_LEVELS };

/* This machine's data caches; a common size for any that it does not tell. */
void cache_geometry_of_host(struct cache_geometry[CACHE_LEVELS]);

/* What may be added to the three levels. All zeros adds nothing. */
struct cache_extras {
	struct cache_geometry tlb; /* Its lines are pages. */
	bool has_prefetcher;
	bool has_invalidation; /* A store takes its line from other threads. */
	bool has_causes;
};

static inline bool
cache_has_extras(const struct cache_extras *extras)
{
	return extras->tlb.size != 0 || extras->has_prefetcher ||
	    extras->has_invalidation || extras->has_causes;
}

/* What one thread sees. */
struct cache {
	struct level levels[CACHE_LEVELS];
};

struct caches *caches_new(
    const struct cache_geometry[CACHE_LEVELS], const struct cache_extras *);
void caches_free(struct caches *);

/* That of a thread. Each process starts with empty caches. */
struct cache *caches_find(
    struct caches *, const struct mt_process *, uint32_t thread);

/*
 * Returns how many levels, from the first, an address's line missed in. This is
 * for caches with no extras.
 */
static inline unsigned
cache_touch(struct cache *cache, uint64_t address)
{
	unsigned level = 0;

	while (level < CACHE_LEVELS &&
	    !level_touch(&cache->levels[level], address))
		level++;
	return level;
}

struct cache_outcome {
	uint8_t missed;		      /* As from cache_touch(). */
	uint8_t causes[CACHE_LEVELS]; /* Of those misses: enum miss_cause. */
	bool missed_tlb;
};

/* As cache_touch(), with the extras, for one line of an access or prefetch. */
struct cache_outcome caches_touch(
    struct caches *, struct cache *, const struct mt_event *, uint64_t address);

#endif
