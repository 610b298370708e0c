/* All the models of the report, fed in one pass over the traces. */
#ifndef REPORT_ANALYSES_H
#define REPORT_ANALYSES_H

#include "analysis/cache/heat_map.h"
#include "analysis/cache/misses.h"
#include "analysis/cache/reuse_distance.h"
#include "analysis/flow/flame.h"
#include "analysis/flow/totals.h"

struct report_analyses {
	const struct session *session;
	uint64_t *tally; /* From session_tally(). */
	struct totals *totals;
	struct cache_geometry geometry[CACHE_LEVELS]; /* This machine's. */
	struct misses *misses;			      /* By field. */
	struct reuse *reuse;			      /* In lines of L1. */
	struct heat *heat;
	struct flame *flame;
};

struct report_analyses *report_analyses_run(struct session *);
void report_analyses_free(struct report_analyses *);

#endif
