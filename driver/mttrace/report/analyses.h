/* Runs all the analyses that the report shows. */
#ifndef REPORT_ANALYSES_H
#define REPORT_ANALYSES_H

#include "analysis/cache/heat_map.h"
#include "analysis/cache/misses.h"
#include "analysis/cache/reuse_distance.h"
#include "analysis/flow/flame.h"
#include "analysis/flow/totals.h"
#include "analysis/heap/heap.h"
#include "analysis/locks/lock_times.h"

struct report_analyses {
	struct session *session;
	uint64_t *tally; /* From session_tally(). */
	struct totals *totals;
	uint64_t accesses; /* Whatever --fn and --file say. */
	/* Whether what is selected is too long for the slow analyses. */
	bool is_long;
	bool has_long_past; /* The same, with all that came before it. */
	struct cache_geometry geometry[CACHE_LEVELS];
	struct misses *misses; /* By field, and in the user's own code. */
	GArray *line_misses;   /* Its rows by line. */
	struct reuse *reuse;   /* In lines of L1. */
	uint32_t line_period;  /* It follows one line in so many. */
	uint32_t period;       /* These two sample one access in so many. */
	struct heat *heat;
	struct flame *flame;
	struct heap_profile *heap;
	struct lock_times *locks;
};

/* With `is_thorough`, no run counts as long. */
struct report_analyses *report_analyses_run(struct session *,
    const struct cache_geometry[CACHE_LEVELS], bool is_thorough);
void report_analyses_free(struct report_analyses *);

#endif
