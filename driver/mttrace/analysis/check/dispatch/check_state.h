/* All that the checks keep during a pass. */
#ifndef ANALYSIS_CHECK_DISPATCH_CHECK_STATE_H
#define ANALYSIS_CHECK_DISPATCH_CHECK_STATE_H

#include "analysis/check/check.h"
#include "analysis/check/leaks.h"
#include "analysis/check/lock_order.h"
#include "analysis/check/races.h"

/*
 * The checks keep a replay state of their own. They look at every event, so
 * they can apply the few that change it on the way, which saves the runner from
 * going through all the events to find those.
 */
struct check {
	struct analysis analysis;
	struct checker checker;
	struct findings findings;
	struct check_result result;
	const struct session *session;
	size_t frame_offset;

	/* Of the current process. */
	GPtrArray *streams;
	struct races *races;
	struct lock_state *locks;
	struct lock_order *lock_order;
	struct exit_state exit;
	struct frame_checks no_frame; /* For events outside any call. */
	size_t first_finding, marked_globals;
	bool has_begun, has_called_exit, is_searched;
	bool has_first_thread_quit; /* By pthread_exit(), so others go on. */
	bool has_resumed;  /* Some of the run before now was not recorded. */
	bool is_cut_short; /* Some thread's log has ended early. */
};

#endif
