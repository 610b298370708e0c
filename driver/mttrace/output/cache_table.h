/* The totals of the cache model. */
#ifndef OUTPUT_CACHE_TABLE_H
#define OUTPUT_CACHE_TABLE_H

#include "analysis/cache/misses.h"
#include "output/table.h"

/* A row for each level, L1 first. */
struct table *level_table(
    const struct cache_geometry *, const struct miss_counts *total);

#endif
