/* The pass that replays the run once for each trial, with addresses moved. */
#ifndef ANALYSIS_LAYOUT_TRIALS_H
#define ANALYSIS_LAYOUT_TRIALS_H

#include "analysis/cache/level.h"
#include "analysis/layout/candidate.h"
#include "input/session.h"

/* Fills in the `misses` of every candidate's trials. */
void trials_replay(struct session *, const struct cache_geometry *first_level,
    struct candidate_set *);

#endif
