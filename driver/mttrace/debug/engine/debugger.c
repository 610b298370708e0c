#include "debug/engine/debugger.h"

#include "debug/engine/locations.h"
#include "debug/symbols/error.h"

static bool
has_state(const struct mt_process *process)
{
	return mt_state_of(process).unit_count != 0;
}

static const struct mt_process *
choose_process(const struct session *session)
{
	const struct mt_process *best = NULL;
	struct mt_moment from, to;
	int best_score = -1;

	session_bounds(session, &from, &to);
	for (size_t i = 0; i < session->program->process_count; i++) {
		const struct mt_process *process =
		    session->program->processes[i];
		int score = 4 * (i >= from.process && i <= to.process) +
		    2 * has_state(process) + (process->signal != 0);

		if (score > best_score) {
			best = process;
			best_score = score;
		}
	}
	return best;
}

static bool
is_statement(void *unused, struct segment *segment, uint32_t index)
{
	(void)unused;
	return segment->steps[index].kind == MT_STATEMENT;
}

static bool
has_statements(void *unused, const struct overview *overview)
{
	(void)unused;
	return overview->statement_count != 0;
}

/* The exits at the end of a run would leave no frame to look at. */
static bool
can_be_last(void *unused, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	(void)unused;
	return step->kind == MT_SIGNAL ||
	    (!step_closes(step) && !step_opens(step) && step->site != 0 &&
		segment_frame(segment, step->frame)->depth != 0);
}

static bool
find_ends(struct debugger *debugger)
{
	struct timeline *timeline = debugger->timeline;
	struct search search = {
	    FORWARDS, 0, UINT64_MAX, has_statements, is_statement, NULL};
	struct occurrence first, last;
	struct mt_moment from, to;

	session_bounds(debugger->session, &from, &to);
	if (from.process == debugger->process->index &&
	    debugger->session->request->window != NULL &&
	    !timeline_find(timeline, &from, &search.from))
		return false;
	if (to.process == debugger->process->index)
		timeline_find(timeline, &to, &search.to);
	if (!timeline_search(timeline, &search, &first))
		return false;
	search = (struct search){
	    BACKWARDS, first.time, search.to, NULL, can_be_last, NULL};
	if (!timeline_search(timeline, &search, &last))
		return false;
	debugger->has_crash = last.step.kind == MT_SIGNAL;
	debugger->start = (struct instant){first.time, false};
	debugger->end = (struct instant){last.time, true};
	return true;
}

static bool
may_reach(void *sites, const struct overview *overview)
{
	return overview_runs(overview, sites);
}

static bool
reaches(void *sites, struct segment *segment, uint32_t index)
{
	return segment->steps[index].kind == MT_STATEMENT &&
	    location_has(sites, segment->steps[index].site);
}

void
debugger_go_to_main(struct debugger *debugger)
{
	g_autoptr(GArray) sites = location_find(debugger, "main", NULL);
	struct occurrence found;

	if (sites != NULL && debugger->process->complete &&
	    timeline_search(debugger->timeline,
		&(struct search){FORWARDS, debugger->start.time,
		    debugger->end.time, may_reach, reaches, sites},
		&found))
		debugger_move_to(debugger, (struct instant){found.time, false});
}

struct debugger *
debugger_open(
    struct session *session, const struct mt_process *process, GError **error)
{
	if (process == NULL)
		process = choose_process(session);
	if (!has_state(process)) {
		debug_set_error(error,
		    "%s: it has no variables and no statements; rebuild the "
		    "program with --mt-trace=+state, and record it again",
		    process->path);
		return NULL;
	}
	struct debugger *debugger = g_new(struct debugger, 1);

	*debugger = (struct debugger){.session = session,
	    .process = process,
	    .symbols = symbols_new(mt_state_of(process)),
	    .frames = g_array_new(false, false, sizeof(struct source_frame)),
	    .breakpoints = g_ptr_array_new(),
	    .history = g_array_new(false, false, sizeof(struct value))};
	symbols_add_sites(debugger->symbols, session->program);
	debugger->timeline =
	    timeline_new(session->reader, process, debugger->symbols);
	if (!find_ends(debugger)) {
		debug_set_error(error,
		    "%s: no code built with --mt-trace=+state ran in %s",
		    process->path,
		    session->request->window != NULL ? "this window; widen it" :
						       "what was recorded");
		debugger_close(debugger);
		return NULL;
	}
	debugger_move_to(
	    debugger, debugger->has_crash ? debugger->end : debugger->start);
	if (!debugger->has_crash && session->request->window == NULL)
		debugger_go_to_main(debugger);
	debugger->is_unstarted = !debugger->has_crash;
	timeline_read_ahead(debugger->timeline, session->request->jobs,
	    debugger->has_crash ? BACKWARDS : FORWARDS);
	return debugger;
}

void
debugger_close(struct debugger *debugger)
{
	g_ptr_array_unref(debugger->breakpoints);
	g_array_unref(debugger->frames);
	g_array_unref(debugger->history);
	g_free(debugger->is_skipped);
	timeline_free(debugger->timeline);
	symbols_free(debugger->symbols);
	g_free(debugger);
}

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
