/*
 * Finds the cache lines that threads contend for, in two passes. The first
 * picks out suspects, and the second notes who uses which of their bytes.
 */
#ifndef ANALYSIS_CACHE_SHARED_LINES_H
#define ANALYSIS_CACHE_SHARED_LINES_H

#include "analysis/cache/sharing/contention.h"
#include "analysis/cache/sharing/suspects.h"

/*
 * Makes the second pass, if the first found any suspect, and before it the one
 * of use_filter.h, if there are many. The rows come busiest first. The caller
 * frees the result with contentions_free().
 */
struct contentions *shared_lines_find(
    struct session *, const struct suspects *);

#endif
