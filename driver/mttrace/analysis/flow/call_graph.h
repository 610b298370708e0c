/* What each site cost by itself, and what the calls made there cost. */
#ifndef ANALYSIS_FLOW_CALL_GRAPH_H
#define ANALYSIS_FLOW_CALL_GRAPH_H

#include "analysis/cache/misses.h"
#include "analysis/flow/call_walk.h"

struct graph_costs {
	uint64_t of[COST_COUNT];
	uint64_t misses[CACHE_LEVELS];
};

struct call_entry {
	uint32_t function; /* The one that holds the site. */
	uint32_t site;
	/* A function plus one, or 0 for the site's own costs. */
	uint32_t callee;
	uint64_t calls;
	/* Of nested recursive calls, only the outermost adds to these. */
	struct graph_costs costs;
};

/*
 * Reads the session, and returns its struct call_entry in order of function and
 * site. A function's own time is at its entry. `functions` is by
 * GROUP_BY_FUNCTION. Free the array with g_ptr_array_unref().
 */
GPtrArray *call_graph_new(struct session *, struct groups *functions,
    const struct cache_geometry[CACHE_LEVELS]);

#endif
