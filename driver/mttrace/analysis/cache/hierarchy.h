/*
 * Three levels of least-recently-used, write-allocate cache. Each thread has
 * the first two to itself. A level sees only the misses of the one before it.
 */
#ifndef ANALYSIS_CACHE_HIERARCHY_H
#define ANALYSIS_CACHE_HIERARCHY_H

#include "analysis/cache/level.h"
#include "mttrace.h"

enum { CACHE_L1, CACHE_L2, CACHE_LLC, CACHE_LEVELS };

/* This machine's data caches; a common size for any that it does not tell. */
void cache_geometry_of_host(struct cache_geometry[CACHE_LEVELS]);

/* What one thread sees. */
struct cache {
	struct level levels[CACHE_LEVELS];
};

struct caches *caches_new(const struct cache_geometry[CACHE_LEVELS]);
void caches_free(struct caches *);

/* That of a thread. Each process starts with empty caches. */
struct cache *caches_find(
    struct caches *, const struct mt_process *, uint32_t thread);

/* Returns how many levels, from the first, an address's line missed in. */
static inline unsigned
cache_touch(struct cache *cache, uint64_t address)
{
	unsigned level = 0;

	while (level < CACHE_LEVELS &&
	    !level_touch(&cache->levels[level], address))
		level++;
	return level;
}

#endif
