/* Puts the costs of two runs side by side, a row for each matching place. */
#ifndef ANALYSIS_COMPARE_CHANGES_H
#define ANALYSIS_COMPARE_CHANGES_H

#include "analysis/compare/run_costs.h"
#include "analysis/compare/source_match.h"

struct change {
	uint64_t key;
	bool is_in[RUN_COUNT]; /* The place cost something in that run. */
	struct cost_place places[RUN_COUNT];
	struct measures costs[RUN_COUNT];
};

/*
 * Returns a struct change for each place, with the largest change of `measure`
 * first. `keys` are those of the runs. Free with g_ptr_array_unref().
 */
GPtrArray *changes_new(
    struct run_costs *const runs[RUN_COUNT], unsigned keys, enum measure);

static inline int64_t
growth_of(const struct measures costs[RUN_COUNT], enum measure measure)
{
	return (int64_t)(costs[RUN_AFTER].of[measure] -
	    costs[RUN_BEFORE].of[measure]);
}

/* The growth as a share of what there was before. It may be infinite. */
static inline double
growth_share(const struct measures costs[RUN_COUNT], enum measure measure)
{
	int64_t growth = growth_of(costs, measure);

	return growth == 0 ?
	    0 :
	    (double)growth / (double)costs[RUN_BEFORE].of[measure];
}

#endif
