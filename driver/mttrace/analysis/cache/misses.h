/* Runs a trace through the cache model, and says where the misses fell. */
#ifndef ANALYSIS_CACHE_MISSES_H
#define ANALYSIS_CACHE_MISSES_H

#include "analysis/analysis.h"
#include "analysis/cache/hierarchy.h"

/* What tells rows apart. */
enum miss_key {
	MISS_BY_LINE = 1 << 0,
	MISS_BY_FUNCTION = 1 << 1,
	MISS_BY_OBJECT = 1 << 2,
	MISS_BY_FIELD = 1 << 3
};

#define MISS_BY_CODE (MISS_BY_LINE | MISS_BY_FUNCTION)
#define MISS_BY_DATA (MISS_BY_OBJECT | MISS_BY_FIELD)

/* In lines touched. The last index is MT_LOAD or MT_STORE. */
struct miss_counts {
	uint64_t accesses[2];
	uint64_t misses[CACHE_LEVELS][2];
};

/* What is not a key is NULL. With MISS_BY_DATA, `accesses` are not counted. */
struct miss_row {
	const struct mt_position *position;
	const struct object *object;
	const char *field; /* object_brief(), where none is known. */
	struct miss_counts counts;
};

/*
 * `keys` is a set of enum miss_key. All accesses go through the caches, but
 * only those that pass the filters are counted.
 */
struct misses *misses_new(const struct mt_program *,
    const struct cache_geometry[CACHE_LEVELS], unsigned keys);
void misses_free(struct misses *);

struct analysis *misses_analysis(struct misses *);

struct miss_counts misses_total(const struct misses *);

/*
 * Rows (struct miss_row), most L1 misses first, by any of the keys that
 * misses_new() had and any of MISS_BY_CODE. Free with g_array_unref().
 */
GArray *misses_rows(const struct misses *, unsigned keys);

static inline uint64_t
miss_count(const struct miss_counts *counts, unsigned level)
{
	return counts->misses[level][MT_LOAD] + counts->misses[level][MT_STORE];
}

#endif
