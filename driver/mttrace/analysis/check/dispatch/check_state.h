/* All that the checks keep during a pass. */
#ifndef ANALYSIS_CHECK_DISPATCH_CHECK_STATE_H
#define ANALYSIS_CHECK_DISPATCH_CHECK_STATE_H

#include "analysis/check/check.h"
#include "analysis/check/dispatch/packing.h"
#include "analysis/check/leaks.h"
#include "analysis/check/threads/lock_order.h"
#include "analysis/check/threads/races.h"

struct check {
	struct analysis analysis;
	struct checker checker;
	struct findings findings;
	struct check_result result;
	const struct session *session;
	struct packer_memory packer_memory;
	bool has_packed_heap; /* Some earlier process had one. */

	/* Of the current process. */
	GPtrArray *streams;
	struct races *races;
	struct lock_state *locks;
	struct lock_order *lock_order;
	struct exit_state exit;
	size_t first_finding, marked_globals;
	bool has_begun, has_called_exit, is_searched;
	bool has_first_thread_quit; /* By pthread_exit(), so others go on. */
	bool watches_entries;	    /* Each must go to take_entry(). */
	bool has_resumed;  /* Some of the run before now was not recorded. */
	bool is_cut_short; /* Some thread's log has ended early. */
};

#endif
