/* Pairs each entry with its exit, and measures what the call cost. */
#ifndef ANALYSIS_FLOW_CALL_WALK_H
#define ANALYSIS_FLOW_CALL_WALK_H

#include "input/session.h"
#include "input/site_groups.h"

enum cost {
	COST_NS,    /* In the chosen thread, between the chosen marks. */
	COST_LOADS, /* These count the events that pass all the filters. */
	COST_STORES,
	COST_BRANCHES,
	COST_CALLS,
	COST_COUNT
};

/* A frame of a function that was built with `call`. */
struct call {
	uint32_t function;     /* Among the groups that the walk was given. */
	uint32_t site, caller; /* As in its MT_ENTER. */
	/* Its entry passed the filters, and was no resumption or gap's end. */
	bool is_counted;
	bool is_outermost; /* Of its function's frames in this stack. */
	void *data;	   /* The visitor's own. */
	uint64_t self_ns;
	uint64_t costs[COST_COUNT]; /* With its callees'. Only at its end. */
	/* 1 + the index of the frame that time goes to: the nearest with
	 * `time`. */
	size_t timed;
};

/* What a visitor is shown. */
struct call_step {
	struct call *call; /* NULL for an event that is no entry or exit. */
	const struct call *parent; /* NULL for the outermost. */
	/* Both NULL when a call ends because its trace does. */
	const struct span *span;
	const struct mt_event *event;
	const struct mt_process *process;
	uint32_t thread, stream;
	uint64_t time; /* The stream's latest timestamp, or 0. */
};

/* Any function may be NULL. Every call that begins also ends. */
struct call_visitor {
	unsigned wanted; /* Further events, for the costs or for other(). */
	void (*begin)(void *context, const struct call_step *);
	void (*end)(void *context, const struct call_step *);
	/* A mark, signal or gap that passes the filters. */
	void (*other)(void *context, const struct call_step *);
};

/* One pass over the session. `functions` is by GROUP_BY_FUNCTION. */
void call_walk(struct session *, const struct groups *functions,
    const struct call_visitor *, void *context);

#endif
