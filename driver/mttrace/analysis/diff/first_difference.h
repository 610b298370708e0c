/* Finds where two runs first differ. */
#ifndef ANALYSIS_DIFF_FIRST_DIFFERENCE_H
#define ANALYSIS_DIFF_FIRST_DIFFERENCE_H

#include "analysis/diff/steps.h"

enum difference {
	DIFFERENCE_NONE,
	DIFFERENCE_PATH,
	DIFFERENCE_SELECT,
	DIFFERENCE_ADDRESS,
	DIFFERENCE_VALUE
};

struct comparison {
	enum difference difference;
	/* What each run did instead; no event if its thread had ended. */
	struct snapshot at[2];
	/* Before the difference in its thread; without one, in all threads. */
	uint64_t equal_steps;
	size_t unmatched_threads;
	bool after_pause; /* An earlier difference may have gone unrecorded. */
	/* One command was run twice, and ASLR placed its memory differently. */
	bool may_be_aslr;
	bool is_whole[2]; /* No events are missing from the run. */
};

void compare_runs(struct steps *runs[2], struct comparison *);

#endif
