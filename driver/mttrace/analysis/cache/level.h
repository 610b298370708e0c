/* One level of a set-associative cache that evicts the least recently used. */
#ifndef ANALYSIS_CACHE_LEVEL_H
#define ANALYSIS_CACHE_LEVEL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct cache_geometry {
	uint64_t size, ways, line;
};

/* Why a level cannot be modelled, or NULL if it can. */
const char *cache_geometry_fault(const struct cache_geometry *);

struct level {
	bool (*touch)(struct level *, uint64_t line);
	uint64_t sets, ways;
	unsigned shift; /* From an address to its line. */
	void *memory;

	/*
	 * With few ways, each set is a row of tags, most recent first. A tag is
	 * the complement of its line's number, so zeroed memory is empty.
	 */
	uint64_t *tags;
	uint64_t stride; /* Of the rows, which may end in unused zeros. */

	/* With many ways, each set is a queue, and a table finds the links. */
	GHashTable *links;
};

struct level level_new(const struct cache_geometry *);

/* Frees what the level holds. A zeroed level may be cleared too. */
void level_clear(struct level *);

/* Drops an address's line. Returns whether the level had it. */
bool level_remove(struct level *, uint64_t address);

static inline uint64_t
set_of_line(uint64_t sets, uint64_t line)
{
	return (sets & (sets - 1)) == 0 ? line & (sets - 1) : line % sets;
}

static inline uint64_t
level_set_of(const struct level *level, uint64_t line)
{
	return set_of_line(level->sets, line);
}

/* Makes an address's line the most recent. Returns true for a hit. */
static inline bool
level_touch(struct level *level, uint64_t address)
{
	return level->touch(level, address >> level->shift);
}

#endif
