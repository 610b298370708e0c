/* The pass that learns which members of each candidate are used together. */
#ifndef ANALYSIS_LAYOUT_USAGE_H
#define ANALYSIS_LAYOUT_USAGE_H

#include "analysis/cache/level.h"
#include "analysis/layout/candidate.h"
#include "input/session.h"

/* Fills in the set's `by_site`, and all of each candidate but its trials. */
void usage_observe(struct session *, const struct cache_geometry *first_level,
    struct candidate_set *);

#endif
