/* How often each lock is taken, and for how long it is awaited and held. */
#ifndef ANALYSIS_LOCKS_LOCK_TIMES_H
#define ANALYSIS_LOCKS_LOCK_TIMES_H

#include "analysis/analysis.h"
#include "analysis/locks/lock_state.h"

struct lock_counts {
	uint64_t acquisitions, contended;
	uint64_t wait_ns; /* Of the contended ones alone. */
	uint64_t hold_ns, longest_wait_ns;
};

/* A lock, or the acquisitions of one lock from one call stack. */
struct lock_row {
	/* Its first acquisition, with the lock's address, object and field. */
	struct snapshot first;
	struct lock_counts counts;
	bool is_timed; /* Its process had threads. */
};

/* A stretch of time for which a thread held a lock, or was kept waiting. */
struct lock_interval {
	const struct mt_process *process;
	uint32_t thread;
	uint64_t start, end;
	const struct snapshot
	    *lock;	    /* NULL for a thread's end, or a barrier. */
	enum mt_sync_op op; /* MT_SYNC_LOCK for a hold. */
};

struct lock_times {
	struct analysis analysis;
	/* Of struct lock_row. lock_times_sort() puts the longest wait first. */
	GPtrArray *by_lock, *by_stack;

	/* If it is set, this is told of each interval as it ends. */
	void (*tell)(void *listener, const struct lock_interval *);
	void *listener;

	struct lock_state *locks;
	GHashTable *stacks; /* The rows of `by_stack`. */
	GHashTable *names;  /* The rows of `by_lock`, for this process. */
	const struct span *span;
	struct state *state;
	uint64_t latest;
	bool is_whole_run;
};

struct lock_times *lock_times_new(const struct session *);
void lock_times_sort(struct lock_times *);
void lock_times_free(struct lock_times *);

#endif
