/*
 * Three levels of least-recently-used, write-allocate cache. Each thread has
 * the first two to itself. A level sees only the misses of the one before it.
 */
#ifndef MODEL_CACHE_H
#define MODEL_CACHE_H

#include "mttrace.h"

enum { CACHE_L1, CACHE_L2, CACHE_LLC, CACHE_LEVELS };

struct cache_geometry {
	uint64_t size, ways, line;
};

/* Why a level cannot be modelled, or NULL if it can. */
const char *cache_geometry_fault(const struct cache_geometry *);

/* This machine's data caches; a common size for any that it does not tell. */
void cache_geometry_of_host(struct cache_geometry[CACHE_LEVELS]);

struct cache_level {
	/*
	 * A row for each set, most recent first. A line's tag is the
	 * complement of its number, so that zeroed memory is an empty cache.
	 */
	uint64_t *tags;
	uint64_t sets, ways;
	uint64_t set_mask; /* 0 unless `sets` is a power of two. */
	unsigned shift;	   /* From an address to its line. */
};

/* What one thread sees. */
struct cache {
	struct cache_level levels[CACHE_LEVELS];
};

struct caches *caches_new(const struct cache_geometry[CACHE_LEVELS]);
void caches_free(struct caches *);

/* That of the batch's thread. Each process starts with empty caches. */
const struct cache *caches_find(struct caches *, const struct mt_batch *);

/* Makes a line the most recent of its set. Returns whether it was there. */
static inline bool
cache_level_touch(const struct cache_level *level, uint64_t line)
{
	uint64_t set =
	    level->set_mask != 0 ? line & level->set_mask : line % level->sets;
	uint64_t *way = &level->tags[set * level->ways];
	const uint64_t *end = way + level->ways;
	uint64_t tag = ~line, carried = *way;

	if (carried == tag)
		return true;
	for (*way++ = tag; way != end; way++) {
		uint64_t older = *way;

		*way = carried;
		if (older == tag)
			return true;
		carried = older;
	}
	return false;
}

/* Touches an address from level `first` on. Returns the level that had it. */
static inline unsigned
cache_touch(const struct cache *cache, unsigned first, uint64_t address)
{
	unsigned n = first;

	while (n < CACHE_LEVELS &&
	    !cache_level_touch(
		&cache->levels[n], address >> cache->levels[n].shift))
		n++;
	return n;
}

#endif
