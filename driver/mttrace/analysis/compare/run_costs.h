/* What one run cost, in all and in each place. */
#ifndef ANALYSIS_COMPARE_RUN_COSTS_H
#define ANALYSIS_COMPARE_RUN_COSTS_H

#include "analysis/cache/misses.h"

enum measure {
	MEASURE_INSTRUCTIONS,
	MEASURE_ACCESSES,
	MEASURE_BRANCHES,
	MEASURE_ALLOCATIONS,
	MEASURE_L1_MISSES,
	MEASURE_LLC_MISSES,
	MEASURE_COUNT
};

struct measures {
	uint64_t of[MEASURE_COUNT];
};

/* As in a struct miss_row, what is not a key is NULL or 0. */
struct cost_place {
	const struct mt_position *position;
	const struct context *context; /* With `site`, for MISS_BY_STACK. */
	uint32_t site;
	const struct object *object; /* For either of MISS_BY_DATA. */
	const char *field;
};

/* Several of these may be of one place. */
struct placed_cost {
	struct cost_place place;
	enum measure measure;
	uint64_t amount;
};

struct run_costs {
	const struct mt_program *program;
	uint64_t *tally;
	struct measures total;
	GArray *costs; /* Of struct placed_cost. */
	bool is_complete;
};

/* The measures that a trace has, as a set with a bit for each. */
unsigned measures_recorded(const struct mt_program *);

/* The measures that can be divided by some keys of enum miss_key. */
unsigned measures_by(unsigned keys);

/* Reads a session. The costs refer to it. */
struct run_costs *run_costs_new(
    struct session *, const struct cache_geometry[CACHE_LEVELS], unsigned keys);
void run_costs_free(struct run_costs *);

#endif
