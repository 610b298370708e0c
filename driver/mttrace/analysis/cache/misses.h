/* Runs a trace through the cache model, and says where the misses fell. */
#ifndef ANALYSIS_CACHE_MISSES_H
#define ANALYSIS_CACHE_MISSES_H

#include "analysis/analysis.h"
#include "analysis/cache/miss_counts.h"

/*
 * `keys` is a set of enum miss_key. All accesses go through the caches, but
 * only those that pass the filters are counted.
 */
struct misses *misses_new(const struct mt_program *,
    const struct cache_geometry[CACHE_LEVELS], unsigned keys);
struct misses *misses_new_with_extras(const struct mt_program *,
    const struct cache_geometry[CACHE_LEVELS], const struct cache_extras *,
    unsigned keys);
void misses_free(struct misses *);

struct analysis *misses_analysis(struct misses *);

struct miss_counts misses_total(const struct misses *);

/*
 * Rows (struct miss_row), most L1 misses first, by any of the keys that
 * misses_new() had, and by line, function or site. Free with g_array_unref().
 */
GArray *misses_rows(const struct misses *, unsigned keys);

#endif
