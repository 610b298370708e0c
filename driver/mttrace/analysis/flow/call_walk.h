/*
 * An analysis that measures each call, and shows it to a visitor when it begins
 * and ends. Profiles, call trees and timelines are such visitors.
 */
#ifndef ANALYSIS_FLOW_CALL_WALK_H
#define ANALYSIS_FLOW_CALL_WALK_H

#include "analysis/analysis.h"
#include "analysis/flow/stream_clock.h"
#include "input/site_groups.h"

enum cost {
	COST_NS, /* Wall time, while the filters selected the thread. */
	COST_RECORDER_PS, /* How much of that was the cost of recording. */
	COST_LOADS, /* These count the events that pass all the filters. */
	COST_STORES,
	COST_BRANCHES,
	COST_CALLS,
	COST_COUNT
};

/* Some time, and the parts of it that were not the program's work. */
struct times {
	uint64_t ns, recorder_ps, wait_ns;
	uint64_t stamps_ps; /* Of self time: what its timestamps cost. */
};

static inline void
times_add(struct times *sum, struct times more)
{
	sum->ns += more.ns;
	sum->recorder_ps += more.recorder_ps;
	sum->wait_ns += more.wait_ns;
	sum->stamps_ps += more.stamps_ps;
}

static inline uint64_t
times_work_ns(struct times times)
{
	return times.ns -
	    MIN(times.ns, times.recorder_ps / PS_PER_NS + times.wait_ns);
}

/*
 * A timestamp also keeps the processor from overlapping the code around it, and
 * the wait for a load may fall on either side. That adds about as much again as
 * the timestamp's own cost, and cannot be measured. Work is rough if that could
 * be a quarter of it or more.
 */
static inline bool
work_is_rough(struct times self)
{
	return times_work_ns(self) < 4 * self.stamps_ps / PS_PER_NS;
}

/* The cost of recording is an estimate, and must not put a total below self. */
static inline uint64_t
total_work_ns(struct times self, struct times total)
{
	return MAX(times_work_ns(self), times_work_ns(total));
}

/* A frame of a function that was built with `call`. */
struct call {
	uint32_t function;     /* Among the groups that the walk was given. */
	uint32_t site, caller; /* As in its MT_ENTER. */
	/* Its entry passed the filters, and was not a resumption. */
	bool is_counted;
	bool is_outermost; /* Of its function's frames in this stack. */
	void *data;	   /* The visitor's own. */
	struct times self; /* Waits are not known yet, and are left out. */
	uint64_t costs[COST_COUNT]; /* With its callees'. Only at its end. */
};

/* What a visitor is shown. */
struct call_step {
	struct call *call; /* NULL for an event that is not an entry or exit. */
	const struct call *parent; /* NULL for the outermost. */
	/* Both are NULL when a call ends because its trace does. */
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
	/* A mark, a gap or a `wanted` event, if it passes the filters. */
	void (*other)(void *context, const struct call_step *);
	/* This may come after the end of the call that waited. */
	void (*wait)(void *context, const struct call_wait *);
};

/*
 * `functions` is by GROUP_BY_FUNCTION, and grows if the program does. The
 * session owns the analysis.
 */
struct analysis *call_walk_new(struct session *, struct groups *functions,
    const struct call_visitor *, void *context);

#endif
