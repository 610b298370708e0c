#include "debug/engine/debugger.h"

#include "debug/symbols/error.h"

/* The frame that each stream has innermost now, or NO_INDEX. */
static GArray *
tops_now(struct debugger *debugger, const struct segment *segment)
{
	GArray *tops = g_array_copy(segment->first_tops);
	uint32_t end = instant_time(debugger->now) & INDEX_MASK,
		 none = NO_INDEX;

	while (tops->len < segment->tops->len)
		g_array_append_val(tops, none);
	for (uint32_t i = 0; i < end; i++) {
		const struct step *step = &segment->steps[i];
		const struct activation *frame =
		    segment_frame(segment, step->frame);

		g_array_index(tops, uint32_t, frame->stream) =
		    step_closes(step) ? frame->parent : step->frame;
	}
	return tops;
}

/* Of each stream that has any frames, the innermost. */
static GArray *
open_streams(struct debugger *debugger)
{
	g_autoptr(held_segment) segment =
	    timeline_segment(debugger->timeline, debugger->now.time);
	g_autoptr(GArray) tops = tops_now(debugger, segment);
	GArray *open = g_array_new(false, false, sizeof(struct activation));

	for (unsigned i = 0; i < tops->len; i++) {
		uint32_t top = g_array_index(tops, uint32_t, i);

		if (top != NO_INDEX && segment_frame(segment, top)->depth != 0)
			g_array_append_vals(
			    open, segment_frame(segment, top), 1);
	}
	return open;
}

static void
insert_once(GArray *sorted, uint32_t number)
{
	unsigned at = sorted->len;

	while (at > 0 && g_array_index(sorted, uint32_t, at - 1) > number)
		at--;
	if (at == 0 || g_array_index(sorted, uint32_t, at - 1) != number)
		g_array_insert_val(sorted, at, number);
}

GArray *
debugger_threads(struct debugger *debugger)
{
	g_autoptr(GArray) open = open_streams(debugger);
	GArray *threads = g_array_new(false, false, sizeof(uint32_t));

	for (unsigned i = 0; i < open->len; i++)
		insert_once(
		    threads, g_array_index(open, struct activation, i).thread);
	insert_once(threads,
	    timeline_at(debugger->timeline, debugger->now.time).frame.thread);
	return threads;
}

static bool
has_stream(void *stream, const struct overview *overview)
{
	return overview_reaches(overview, *(uint32_t *)stream, UINT32_MAX);
}

static bool
is_in_stream(void *stream, struct segment *segment, uint32_t index)
{
	return segment_frame(segment, segment->steps[index].frame)->stream ==
	    *(uint32_t *)stream;
}

static void
append_stream(struct debugger *debugger, GArray *frames, uint32_t stream)
{
	struct source_frame handler = {.name = "<signal handler called>"};
	struct occurrence last;

	if (!timeline_search(debugger->timeline,
		&(struct search){BACKWARDS, 0, instant_time(debugger->now),
		    has_stream, is_in_stream, &stream},
		&last))
		return;
	if (frames->len != 0)
		g_array_append_val(frames, handler);
	frames_append(
	    frames, debugger->timeline, (struct instant){last.time, true});
}

/*
 * A signal handler has a stream of its own, numbered after what it interrupts.
 */
GArray *
debugger_stack(struct debugger *debugger, uint32_t thread)
{
	struct activation current =
	    timeline_at(debugger->timeline, debugger->now.time).frame;
	g_autoptr(GArray) frames =
	    g_array_new(false, false, sizeof(struct source_frame));
	g_autoptr(GArray) open = open_streams(debugger);
	uint32_t below = UINT32_MAX;

	if (current.thread == thread) {
		frames_append(frames, debugger->timeline, debugger->now);
		below = current.stream;
	}
	for (unsigned i = open->len; i-- > 0;) {
		const struct activation *top =
		    &g_array_index(open, struct activation, i);

		if (top->thread == thread && top->stream < below)
			append_stream(debugger, frames, top->stream);
	}
	return frames->len != 0 ? g_steal_pointer(&frames) : NULL;
}

bool
debugger_select_thread(
    struct debugger *debugger, uint32_t thread, GError **error)
{
	GArray *frames = debugger_stack(debugger, thread);

	if (frames == NULL)
		return debug_fail(
		    error, "Thread %u is not running traced code now.", thread);
	g_array_unref(debugger->frames);
	debugger->frames = frames;
	debugger->thread = thread;
	debugger->selected = 0;
	return true;
}

void
debugger_move_to(struct debugger *debugger, struct instant instant)
{
	debugger->now = instant;
	debugger->is_unstarted = false;
	debugger_select_thread(debugger,
	    timeline_at(debugger->timeline, instant.time).frame.thread, NULL);
}

bool
debugger_go_to_event(
    struct debugger *debugger, const char *name, GError **error)
{
	struct mt_reader *finder = debugger->timeline->finder;
	struct mt_moment moment;
	uint64_t time;

	if (!mt_find_name(finder, name, &moment))
		return debug_fail(error, "%s", mt_error(finder));
	if (moment.process != debugger->process->index)
		return debug_fail(error,
		    "That event is in another process. First use `inferior %u`.",
		    moment.process + 1);
	if (!timeline_find(debugger->timeline, &moment, &time) ||
	    time >= debugger->end.time)
		time = debugger->end.time;
	if (debugger->session->request->window != NULL &&
	    time < debugger->start.time)
		return debug_fail(error, "That event is before the window.");
	debugger_move_to(debugger, (struct instant){time, false});
	return true;
}

struct frame_target
debugger_target(struct debugger *debugger, const struct source_frame *frame)
{
	struct frame_target target = frame_target(
	    debugger->timeline, frame, instant_time(debugger->now));

	target.target.history = debugger->history;
	return target;
}

char *
debugger_event_name(const struct debugger *debugger,
    const struct occurrence *event, char name[MT_NAME_SIZE])
{
	return mt_event_name(debugger->process, event->step.id, name);
}
