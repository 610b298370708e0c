#include "debug/engine/motion.h"

#include <string.h>

#include "debug/engine/locations.h"

struct motion {
	struct debugger *debugger;
	enum motion_kind kind;
	const GArray *goal;
	GHashTable *by_site; /* Lists of the breakpoints that are enabled. */
	GPtrArray *watchpoints;
	/* It stops no deeper than this frame, which moves out as frames end. */
	struct activation frame;
	unsigned inlined;
	unsigned least_line; /* For MOTION_UNTIL. */
	struct stop stop;
};

/* The position, or the inlined call that it is in, at no more than a depth. */
static const struct mt_position *
position_within(const struct mt_position *position, unsigned depth)
{
	for (unsigned own = position_depth(position); own > depth; own--)
		position = position->inlined_at;
	return position;
}

/* Whether the statement before it in its frame was on another line. */
static bool
begins_line(struct motion *motion, struct segment *segment, uint32_t index)
{
	const struct debugger *debugger = motion->debugger;
	struct occurrence event = segment_occurrence(segment, index), previous;
	const struct mt_position *here =
	    debugger_site(debugger, event.step.site)->position;
	unsigned depth = MIN(position_depth(here),
	    motion->kind == MOTION_STEP ? UINT_MAX : motion->inlined);

	if (debugger->symbols->sites[event.step.site].state &
	    STATEMENT_CONTINUES)
		return false;
	if (!frame_find_earlier(debugger->timeline, &event.frame, event.time,
		step_is_of_kind, MT_STATEMENT, &previous))
		return true;
	const struct mt_position *there = position_within(
	    debugger_site(debugger, previous.step.site)->position, depth);

	here = position_within(here, depth);
	return here->line != there->line ||
	    here->inlined_at != there->inlined_at ||
	    strcmp(here->file, there->file) != 0;
}

static bool
leaves_frame(
    const struct motion *motion, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	return (motion->stop.direction == FORWARDS ? step_closes(step) :
						     step_opens(step)) &&
	    !step_renews_frame(segment, index);
}

static void
move_outwards(struct motion *motion, const struct activation *left)
{
	motion->frame.depth = left->depth - 1;
	motion->inlined = position_depth(
	    debugger_site(motion->debugger, left->caller)->position);
	motion->least_line = 0;
	if (left->depth <= 1)
		motion->kind = MOTION_STEP;
}

static bool
is_arrival(struct motion *motion, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];
	const struct activation *frame = segment_frame(segment, step->frame);
	const bool *is_skipped = motion->debugger->is_skipped;

	if (motion->kind == MOTION_STEP)
		return step->kind == MT_STATEMENT &&
		    frame->thread == motion->frame.thread &&
		    (is_skipped == NULL || !is_skipped[step->site]) &&
		    begins_line(motion, segment, index);
	if (frame->stream != motion->frame.stream ||
	    frame->depth > motion->frame.depth)
		return false;
	if (step->kind != MT_STATEMENT) {
		if (!leaves_frame(motion, segment, index))
			return false;
		if (motion->kind != MOTION_FINISH)
			move_outwards(motion, frame);
		return motion->kind == MOTION_FINISH;
	}
	const struct mt_position *position =
	    debugger_site(motion->debugger, step->site)->position;

	if (motion->kind == MOTION_FINISH)
		return position_depth(position) < motion->inlined;
	return position_within(position, motion->inlined)->line >=
	    motion->least_line &&
	    begins_line(motion, segment, index);
}

/*
 * While one thread is stepped, the breakpoints of the others are passed over.
 */
static bool
hits_breakpoint(struct motion *motion, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];
	const GPtrArray *all = step->kind == MT_STATEMENT ?
	    g_hash_table_lookup(motion->by_site, GUINT_TO_POINTER(step->site)) :
	    motion->watchpoints;
	struct stop *stop = &motion->stop;

	if (all == NULL || all->len == 0)
		return false;
	if (motion->kind != MOTION_CONTINUE &&
	    segment_frame(segment, step->frame)->thread != motion->frame.thread)
		return false;
	for (unsigned i = 0; i < all->len; i++) {
		struct breakpoint *breakpoint = all->pdata[i];

		/* Arguments are stored before they come into scope. */
		if (breakpoint->watch != NULL &&
		    segment_time(segment, index) < breakpoint->watch->body)
			continue;
		if (breakpoint_is_hit(motion->debugger, breakpoint, segment,
			index, stop->direction, &stop->error) &&
		    stop->breakpoint == NULL) {
			stop->breakpoint = breakpoint;
			stop->reason = breakpoint->watch != NULL ?
			    STOP_WATCHPOINT :
			    STOP_BREAKPOINT;
		}
	}
	return stop->breakpoint != NULL;
}

static bool
should_stop(void *context, struct segment *segment, uint32_t index)
{
	struct motion *motion = context;
	const struct step *step = &segment->steps[index];

	if (hits_breakpoint(motion, segment, index))
		return true;
	if (step->kind == MT_STATEMENT && motion->goal != NULL &&
	    location_has(motion->goal, step->site))
		return true;
	return motion->kind != MOTION_CONTINUE &&
	    is_arrival(motion, segment, index);
}

static bool
may_stop(void *context, const struct overview *overview)
{
	const struct motion *motion = context;
	const GPtrArray *all = motion->debugger->breakpoints;

	for (unsigned i = 0; i < all->len; i++)
		if (breakpoint_may_hit(all->pdata[i], overview))
			return true;
	if (motion->goal != NULL && overview_runs(overview, motion->goal))
		return true;
	if (motion->kind == MOTION_STEP)
		return overview_has_thread(overview, motion->frame.thread);
	return motion->kind != MOTION_CONTINUE &&
	    overview_reaches(
		overview, motion->frame.stream, motion->frame.depth);
}

/*
 * Returns the watchpoint whose frame ends first, if one does within the search.
 */
static struct breakpoint *
aim_watches(struct motion *motion, struct search *search)
{
	const GPtrArray *all = motion->debugger->breakpoints;
	uint64_t now = instant_time(motion->debugger->now);
	struct breakpoint *ending = NULL;

	for (unsigned i = 0; i < all->len; i++) {
		struct breakpoint *breakpoint = all->pdata[i];
		struct watch *watch = breakpoint->watch;

		if (watch == NULL || breakpoint->is_disabled)
			continue;
		g_ptr_array_add(motion->watchpoints, breakpoint);
		watch_aim(watch, now);
		if (now <= watch->first || now > watch->last)
			continue;
		if (search->direction == FORWARDS && watch->last < search->to)
			search->to = watch->last, ending = breakpoint;
		if (search->direction == BACKWARDS &&
		    watch->first >= search->from)
			search->from = watch->first, ending = breakpoint;
	}
	return ending;
}

static struct search
plan_search(struct motion *motion)
{
	const struct debugger *debugger = motion->debugger;
	struct instant now = debugger->now;
	struct search search = {motion->stop.direction, debugger->start.time,
	    instant_time(debugger->end), may_stop, should_stop, motion};
	bool is_reached = timeline_at(debugger->timeline, now.time).step.kind ==
		MT_STATEMENT &&
	    !(debugger->is_unstarted && motion->kind == MOTION_CONTINUE);

	if (search.direction == FORWARDS)
		search.from = now.time + (now.is_after || is_reached);
	else
		search.to = instant_time(now);
	return search;
}

static void
note_result(
    struct motion *motion, const struct source_frame *frame, uint64_t time)
{
	g_autoptr(held_segment) segment =
	    timeline_segment(motion->debugger->timeline, time);
	const struct step *step = &segment->steps[time & INDEX_MASK];
	const struct declaration *function = scope_function(frame->scope);
	struct value *result = &motion->stop.result;

	if (step->kind != MT_LEAVE || function == NULL || frame->inlined != 0 ||
	    step->size == 0 || step->size > sizeof(result->bytes))
		return;
	result->type = type_target(function->type);
	memcpy(result->bytes, step_bytes(segment, step), step->size);
	motion->stop.has_result = type_resolve(result->type) != NULL;
}

/* `next` stays in its own function when a line begins with an inlined call. */
static void
hide_inlined_frames(struct debugger *debugger, unsigned depth)
{
	unsigned inlined = frame_in(debugger->frames, 0)->inlined;

	if (inlined > depth)
		g_array_remove_range(debugger->frames, 0, inlined - depth);
}

static void
arrive(struct motion *motion, const struct source_frame *origin,
    const struct occurrence *event)
{
	bool is_after = motion->stop.direction == FORWARDS &&
	    event->step.kind != MT_STATEMENT;

	debugger_move_to(
	    motion->debugger, (struct instant){event->time, is_after});
	if (motion->stop.reason != STOP_ARRIVED || motion->goal != NULL)
		return;
	if (motion->kind == MOTION_FINISH)
		note_result(motion, origin, event->time);
	else if (motion->kind != MOTION_STEP)
		hide_inlined_frames(motion->debugger, motion->inlined);
}

struct stop
debugger_rewind(struct debugger *debugger)
{
	debugger_move_to(debugger, debugger->start);
	debugger->is_unstarted = true;
	return (struct stop){.reason = STOP_START, .direction = BACKWARDS};
}

struct stop
debugger_go_to_end(struct debugger *debugger)
{
	debugger_move_to(debugger, debugger->end);
	return (struct stop){
	    .reason = debugger->has_crash ? STOP_CRASH : STOP_END,
	    .direction = FORWARDS};
}

static struct stop
run_out(const struct motion *motion)
{
	struct debugger *debugger = motion->debugger;
	bool is_forwards = motion->stop.direction == FORWARDS;
	uint64_t time = is_forwards ? debugger->end.time : debugger->start.time;

	if (motion->kind != MOTION_CONTINUE &&
	    !(is_forwards && debugger->has_crash) &&
	    timeline_at(debugger->timeline, time).frame.thread !=
		motion->frame.thread)
		return (struct stop){.reason = STOP_THREAD_ENDED,
		    .direction = motion->stop.direction};
	if (is_forwards)
		return debugger_go_to_end(debugger);
	/* Unlike a rewind, this has passed any breakpoint on the first line. */
	debugger_move_to(debugger, debugger->start);
	return (struct stop){.reason = STOP_START, .direction = BACKWARDS};
}

/* As in gdb, all but `step` go by the selected frame. */
static struct source_frame
origin_of(const struct debugger *debugger, enum motion_kind kind)
{
	const struct source_frame *frame = debugger_frame(debugger);

	if (kind == MOTION_STEP)
		return *frame_in(debugger->frames, 0);
	return frame->position != NULL ? frame[0] : frame[-1];
}

struct stop
debugger_move(struct debugger *debugger, enum motion_kind kind,
    enum direction direction, const GArray *goal)
{
	struct source_frame origin = origin_of(debugger, kind);
	g_autoptr(GHashTable) by_site = breakpoints_by_site(debugger);
	g_autoptr(GPtrArray) watchpoints = g_ptr_array_new();
	struct motion motion = {debugger, kind, goal, by_site, watchpoints,
	    origin.activation, origin.inlined,
	    kind == MOTION_UNTIL ? origin.position->line : 0,
	    {.direction = direction}};
	struct search search = plan_search(&motion);
	struct breakpoint *ending = aim_watches(&motion, &search);
	struct occurrence found;

	if (kind == MOTION_NEXT && origin.activation.depth == 0)
		motion.kind = MOTION_STEP;
	if (timeline_search(debugger->timeline, &search, &found)) {
		arrive(&motion, &origin, &found);
	} else if (debugger->timeline->is_interrupted) {
		motion.stop.reason = STOP_INTERRUPTED;
	} else if (ending != NULL) {
		motion.stop.reason = STOP_WATCH_ENDED;
		motion.stop.breakpoint = ending;
		debugger_move_to(debugger,
		    direction == FORWARDS ?
			(struct instant){search.to, true} :
			(struct instant){search.from, false});
	} else {
		return run_out(&motion);
	}
	return motion.stop;
}
