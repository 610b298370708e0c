/* Calls and time for each function. */
#ifndef ANALYSIS_FLOW_PROFILE_H
#define ANALYSIS_FLOW_PROFILE_H

#include "analysis/flow/call_walk.h"

struct function_profile {
	uint64_t calls;
	uint64_t self_ns;
	uint64_t total_ns; /* Time under recursion counts once. */
	bool is_timed;	   /* Built with `time`. */
};

/*
 * One for each of `functions`, which is by GROUP_BY_FUNCTION; zeros for those
 * that the filters reject. The caller frees it with g_free().
 */
struct function_profile *profile_new(
    struct session *, const struct groups *functions);

/* The same for a caller with a walk of its own: start here, and add to it. */
struct function_profile *profile_empty(
    const struct session *, const struct groups *functions);
void profile_add(struct function_profile *, const struct session *,
    const struct call *ended);

#endif
