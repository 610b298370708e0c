/*
 * Exact reuse distances: how many other lines a process touched between two
 * touches of one line. A fully associative LRU cache of n lines hits just
 * when the distance is less than n.
 */
#ifndef ANALYSIS_CACHE_REUSE_DISTANCE_H
#define ANALYSIS_CACHE_REUSE_DISTANCE_H

#include "analysis/analysis.h"

#define REUSE_WINDOWS 32

/* A stretch of the run, measured in touches. */
struct reuse_window {
	uint64_t start, touches;
	uint64_t lines; /* Distinct ones: the working set. */
	uint64_t fresh; /* Those of them that no earlier window had. */
};

struct reuse_totals {
	uint64_t touches; /* An access is one touch for each of its lines. */
	uint64_t cold;	  /* First touches, which have no distance. */
	uint64_t distance_limit; /* Every distance is less. */
};

/*
 * `line_size` is a power of two, and at least 2. All accesses lengthen
 * distances, but only those that pass the filters are counted.
 */
struct reuse *reuse_new(uint64_t line_size);
void reuse_free(struct reuse *);

struct analysis *reuse_analysis(struct reuse *);

/*
 * Follows only one line in `period`, a power of two, which is quicker. All the
 * counts and distances below are then those among the lines of that sample,
 * except that reuse_miss_ratio() estimates the whole. Call it before the pass.
 */
void reuse_sample(struct reuse *, unsigned period);

/* The share of the touches that miss in a cache of so many lines. */
double reuse_miss_ratio(const struct reuse *, uint64_t lines);

struct reuse_totals reuse_totals(const struct reuse *);

/* The touches whose distance is at least `least` and less than `limit`. */
uint64_t reuse_count(const struct reuse *, uint64_t least, uint64_t limit);

/* The bytes in all the lines that counted touches reached. */
uint64_t reuse_footprint(const struct reuse *);

/* Cuts the counted touches into equal windows, and returns how many. */
size_t reuse_windows(const struct reuse *, struct reuse_window[REUSE_WINDOWS]);

#endif
