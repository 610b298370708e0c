/*
 * Divides the time between a stream's timestamps into the program's work, the
 * cost of recording, and waiting.
 *
 * Recording costs a little for each timestamp and event, and much more whenever
 * the recorder itself runs, which a pair of MT_CLOCK events marks. Those events
 * also have the thread's CPU time, so they tell how long it was off the
 * processor since the last pair, but not when. That is put down to the long
 * intervals in between: first to those that called a function which waits.
 */
#ifndef ANALYSIS_FLOW_STREAM_CLOCK_H
#define ANALYSIS_FLOW_STREAM_CLOCK_H

#include <glib.h>

#include "mttrace.h"
#include "state/calls/context_tree.h"

#define PS_PER_NS 1000

/* A thread does not leave the processor and come back in less time. */
#define LEAST_WAIT_NS 5000

/* What an interval did that could explain a wait, most likely last. */
enum wait_cause { WAIT_PREEMPTED, WAIT_UNTRACED_CALL, WAIT_BLOCKING_CALL };

/* Time that a call spent off the processor. */
struct call_wait {
	uint64_t ns;
	enum wait_cause cause;
	/* These say whose it is. `context` is NULL if it was not selected. */
	const struct context *context;
	uint32_t function, site;
	void *data;
};

/* It starts as zeros. */
struct stream_clock {
	uint64_t time;	       /* The latest timestamp. */
	uint64_t events;       /* Those logged since then. */
	enum wait_cause cause; /* The likeliest since then. */

	bool is_in_recorder;
	/* What a timestamp costs, or 0 if it is not known. */
	uint64_t stamp_ps;
	uint64_t reading_time, reading_cpu; /* Of the latest MT_CLOCK. */
	GArray *long_intervals;		    /* Since then; or NULL. */
};

struct elapsed {
	uint64_t ns;
	uint64_t recorder_ps; /* An estimate, which may exceed the whole. */
	uint64_t stamp_ps;    /* The part of it that is for the timestamp. */
	bool may_be_wait;
	enum wait_cause cause;
};

/* Moves on to an event that has a time. */
struct elapsed clock_advance(struct stream_clock *, const struct mt_event *);

/* Keeps an interval that may be a wait, until clock_settle(). */
void clock_suspect(struct stream_clock *, struct call_wait);

/*
 * Returns the waits (struct call_wait) that an MT_CLOCK event shows, or NULL.
 * Without an event, at the end, only blocking calls are taken for waits. Free
 * the array with g_array_unref().
 */
GArray *clock_settle(struct stream_clock *, const struct mt_event *);

#endif
