/*
 * What did a run do wrong? One pass finds memory errors, leaks, races, inverted
 * lock orders and deadlocks. A false alarm is taken to cost more than a miss.
 */
#ifndef ANALYSIS_CHECK_CHECK_H
#define ANALYSIS_CHECK_CHECK_H

#include "analysis/analysis.h"
#include "analysis/check/finding.h"

struct check_result {
	GPtrArray *findings; /* Of struct finding, worst first. */
	GArray *waits; /* Of struct snapshot: where threads were waiting. */
	unsigned common_kinds; /* What all the code that ran records. */
	bool has_flows;	       /* The plans say how values flow. */
	bool has_gaps;
	/* How many processes exited with blocks, but logged no pointers. */
	unsigned unsearched;
};

/* `problems` is a set of PROBLEM_BIT(). */
struct check *check_new(const struct session *, unsigned problems);
void check_free(struct check *);

/* Makes the pass quicker. The ids of the findings' events will be 0. */
void check_omit_ids(struct check *);

struct analysis *check_analysis(struct check *);

/* After the pass. It lasts until check_free() or session_close(). */
const struct check_result *check_result(struct check *);

#endif
