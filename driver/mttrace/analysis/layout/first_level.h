/* The first level of cache alone, for the passes that model nothing else. */
#ifndef ANALYSIS_LAYOUT_FIRST_LEVEL_H
#define ANALYSIS_LAYOUT_FIRST_LEVEL_H

#include "analysis/cache/hierarchy.h"
#include "analysis/cache/repeat_filter.h"

struct first_level {
	struct cache_geometry geometry;
	struct caches *caches;
	struct level *level; /* That of the current thread. */
	struct repeat_filter filter;
};

void first_level_init(struct first_level *, const struct cache_geometry *);
void first_level_clear(struct first_level *);

/* Turns to a thread's cache. */
void first_level_select(
    struct first_level *, const struct mt_process *, uint32_t thread);

/* Touches at least one byte. Returns how many lines missed. */
static inline uint64_t
first_level_touch(struct first_level *first, uint64_t address, uint64_t size)
{
	struct repeat_filter *filter = &first->filter;
	uint64_t line = address >> filter->shift, misses = 0;

	do {
		uint64_t *last = &filter->last_lines[line & filter->group_mask];

		if (*last != line)
			misses +=
			    !first->level->touch(first->level, *last = line);
	} while (line++ < (address + size - 1) >> filter->shift);
	return misses;
}

#endif
