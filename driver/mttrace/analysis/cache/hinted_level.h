/*
 * A small LRU cache like that of level.h, but much quicker on a hit and slower
 * on a miss. A line stays in its slot, which has the time of its last touch,
 * and a table of hints mostly leads straight to that slot.
 */
#ifndef ANALYSIS_CACHE_HINTED_LEVEL_H
#define ANALYSIS_CACHE_HINTED_LEVEL_H

#include "analysis/cache/level.h"

enum { HINT_COUNT = 1 << 12 };

struct hinted_slot {
	uint64_t tag;  /* The complement of its line's number, or 0. */
	uint64_t time; /* 0 while it is empty. */
};

struct hinted_level {
	uint64_t sets, ways;
	uint64_t clock;
	uint16_t hints[HINT_COUNT]; /* The slot that a line was last seen in. */
	struct hinted_slot slots[];
};

/* Whether a cache is small enough for the hints to serve it. */
bool hinted_level_suits(const struct cache_geometry *);

/* Free it with g_free(). */
struct hinted_level *hinted_level_new(const struct cache_geometry *);

/* Touches its lines in a level of the same geometry, the least recent first. */
void hinted_level_apply(const struct hinted_level *, struct level *);

/* Makes a line the most recent. Returns true for a hit. */
bool hinted_level_search(struct hinted_level *, uint64_t line);

static inline uint16_t *
hinted_level_hint(struct hinted_level *level, uint64_t line)
{
	return &level->hints[(line + line / HINT_COUNT) % HINT_COUNT];
}

/*
 * Does the same if the line's hint is right, and otherwise returns false. The
 * caller keeps the clock, so that a loop can have it in a register.
 */
static inline bool
hinted_level_try(struct hinted_level *level, uint64_t line, uint64_t *clock)
{
	struct hinted_slot *slot =
	    &level->slots[*hinted_level_hint(level, line)];

	if (G_UNLIKELY(slot->tag != ~line))
		return false;
	slot->time = ++*clock;
	return true;
}

static inline bool
hinted_level_touch(struct hinted_level *level, uint64_t line)
{
	return hinted_level_try(level, line, &level->clock) ||
	    hinted_level_search(level, line);
}

#endif
