/* The totals of the cache model. */
#ifndef OUTPUT_LEVELS_H
#define OUTPUT_LEVELS_H

#include "model/misses.h"
#include "output/table.h"

/* A row for each level, L1 first. */
struct table *level_table(
    const struct cache_geometry *, const struct miss_counts *total);

#endif
