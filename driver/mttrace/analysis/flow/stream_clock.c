#include "analysis/flow/stream_clock.h"

/* For a trace whose recorder did not measure it. */
#define DEFAULT_STAMP_PS 10000

/* Logging an entry or an exit, and logging an access or a branch. */
#define FRAME_PS 300
#define EVENT_PS 200

struct elapsed
clock_advance(struct stream_clock *clock, const struct mt_event *event)
{
	struct elapsed interval = {.cause = clock->cause};

	if (clock->time != 0 && event->time > clock->time)
		interval.ns = event->time - clock->time;
	if (clock->is_in_recorder) {
		interval.recorder_ps = interval.ns * PS_PER_NS;
	} else {
		interval.stamp_ps =
		    clock->stamp_ps != 0 ? clock->stamp_ps : DEFAULT_STAMP_PS;
		interval.recorder_ps =
		    interval.stamp_ps + FRAME_PS + clock->events * EVENT_PS;
		interval.may_be_wait = interval.ns >= LEAST_WAIT_NS;
	}
	clock->time = MAX(clock->time, event->time);
	clock->events = 0;
	clock->cause = WAIT_PREEMPTED;
	clock->is_in_recorder =
	    event->kind == MT_CLOCK && event->code == MT_RECORDER_BEGINS;
	if (event->kind == MT_CLOCK)
		clock->stamp_ps = event->caller;
	return interval;
}

void
clock_suspect(struct stream_clock *clock, struct call_wait interval)
{
	if (clock->long_intervals == NULL)
		clock->long_intervals =
		    g_array_new(false, false, sizeof(interval));
	g_array_append_val(clock->long_intervals, interval);
}

/* Shrinks the intervals of one cause to `ns` in all. Returns what is left. */
static uint64_t
share_out(GArray *intervals, enum wait_cause cause, uint64_t ns)
{
	struct call_wait *first = (struct call_wait *)intervals->data;
	struct call_wait *end = first + intervals->len;
	uint64_t length = 0;

	for (struct call_wait *at = first; at < end; at++)
		length += at->cause == cause ? at->ns : 0;
	if (length <= ns)
		return ns - length;
	for (struct call_wait *at = first; at < end; at++)
		if (at->cause == cause)
			at->ns = (unsigned __int128)at->ns * ns / length;
	return 0;
}

GArray *
clock_settle(struct stream_clock *clock, const struct mt_event *reading)
{
	GArray *waits = g_steal_pointer(&clock->long_intervals);
	bool is_measured = reading != NULL && clock->reading_time != 0 &&
	    reading->time >= clock->reading_time &&
	    reading->address >= clock->reading_cpu;
	uint64_t left = UINT64_MAX;

	if (is_measured) {
		left = reading->time - clock->reading_time;
		left -= MIN(left, reading->address - clock->reading_cpu);
	}
	for (int cause = WAIT_BLOCKING_CALL;
	    waits != NULL && cause >= WAIT_PREEMPTED; cause--) {
		left = share_out(waits, cause, left);
		left = is_measured ? left : 0;
	}
	clock->reading_time = reading != NULL ? reading->time : 0;
	clock->reading_cpu = reading != NULL ? reading->address : 0;
	return waits;
}
