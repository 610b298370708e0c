/*
 * Advises how to arrange a program's structures. One pass finds those that miss
 * the cache, a second sees how their members are used, and a third replays the
 * run with the addresses that each proposed change would give.
 */
#ifndef ANALYSIS_LAYOUT_ADVICE_H
#define ANALYSIS_LAYOUT_ADVICE_H

#include "analysis/cache/hierarchy.h"
#include "analysis/layout/candidate.h"
#include "input/session.h"

/* A change is advised only if it saves this share of the run's L1 misses. */
#define LEAST_GAIN 0.01

struct layout_question {
	struct cache_geometry geometry[CACHE_LEVELS];
	const char *types; /* A glob, or NULL for those that miss most. */
	char **order;	   /* Names of members to try instead, or NULL. */
};

struct structure_advice {
	struct candidate candidate;
	/* Each is NULL if it is not worth doing. The user's order always is. */
	const struct trial *order, *split, *align;
	/* The accesses that false sharing in its members may have slowed. */
	uint64_t contended_accesses;
};

struct layout_advice {
	GPtrArray *structures;	   /* Of struct structure_advice, best first. */
	uint64_t misses, accesses; /* Of the whole run, in L1. */
	uint64_t line_size;
	char *error; /* What is wrong with the user's order, or NULL. */
};

struct layout_advice *layout_advise(
    struct session *, const struct layout_question *);
void layout_advice_free(struct layout_advice *);

#endif
