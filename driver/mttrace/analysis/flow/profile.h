/* Calls and time for each function. */
#ifndef ANALYSIS_FLOW_PROFILE_H
#define ANALYSIS_FLOW_PROFILE_H

#include "analysis/flow/call_walk.h"

struct function_profile {
	const struct mt_position *position;
	uint64_t calls;
	struct times self;
	struct times total; /* Time under recursion counts once. */
	bool is_timed;	    /* It was built with `time`. */
};

/*
 * Reads the session, and returns a struct function_profile for each function
 * that ran and passes the filters, the one with the most time or calls first.
 * `functions` is by GROUP_BY_FUNCTION. Free the array with g_array_unref().
 */
GArray *profile_new(struct session *, struct groups *functions);

/* The sum of all the functions' own work. */
uint64_t profile_work_ns(const GArray *);

#endif
