#include "analysis/flow/call_walk.h"

#include <string.h>

#include "libc_table.h"

/* What the walk keeps beside each frame of the replay state. */
struct frame_note {
	struct call call; /* Until it ends, `costs` are those before it. */
	/*
	 * The depths of the nearest frames, this one included, that record
	 * calls and that record time; 0 if there is none.
	 */
	uint32_t calling, timed;
};

struct stream {
	struct stream_clock clock;
	size_t stretch; /* Of the filter at the clock's time, or 0. */
	uint64_t costs[COST_COUNT];
	/* Counts frames by function; NULL while there are none. */
	GArray *open;
};

/* What the walk needs to know of a site, found when it is first met. */
struct site_note {
	bool is_known, is_called, is_timed, is_continuation;
	uint8_t cause; /* enum wait_cause, for a call of untraced code. */
};

struct walk {
	struct analysis analysis;
	const struct mt_program *program;
	struct groups *functions;
	const struct call_visitor *visitor;
	void *context;
	struct site_note *sites;
	GArray *streams;
	GPtrArray *spare; /* Arrays for `open`, which threads use in turn. */

	/* Those of the events in hand. */
	struct state *state;
	struct stack *stack;
	struct stream *stream;
};

static enum wait_cause
cause_of_calling(const char *callee)
{
	unsigned effects = libc_effects(callee);

	if (effects & LIBC_WAITS)
		return WAIT_BLOCKING_CALL;
	return effects & (LIBC_OPAQUE | LIBC_OUTPUTS) ? WAIT_UNTRACED_CALL :
							WAIT_PREEMPTED;
}

static struct site_note
describe_site(struct walk *walk, uint32_t index)
{
	const struct mt_site *site = walk->program->sites[index];

	groups_update(walk->functions);
	if (site->owner == NULL)
		return (struct site_note){.is_known = true};
	return (struct site_note){.is_known = true,
	    .is_called = site->owner->kinds & MT_TRACE_CALL,
	    .is_timed = site->owner->kinds & MT_TRACE_TIME,
	    .is_continuation = function_is_continuation(site->owner),
	    .cause = cause_of_calling(site->name)};
}

static inline struct site_note
site_note(struct walk *walk, uint32_t site)
{
	if (!walk->sites[site].is_known)
		walk->sites[site] = describe_site(walk, site);
	return walk->sites[site];
}

/* The note of the frame at a depth, from 1. Depth 0 has an empty one. */
static inline struct frame_note *
note_at(const struct walk *walk, size_t depth)
{
	static struct frame_note outside;

	return depth == 0 ?
	    &outside :
	    analysis_frame(&walk->analysis, walk->stack, depth - 1);
}

/* `depth` is that of the call, or 0 for another event. */
static inline void
visit(struct walk *walk, void (*function)(void *, const struct call_step *),
    size_t depth, const struct span *span, const struct mt_event *event)
{
	uint32_t parent = depth == 0 ? 0 : note_at(walk, depth - 1)->calling;

	if (function != NULL)
		function(walk->context,
		    &(struct call_step){
			depth == 0 ? NULL : &note_at(walk, depth)->call,
			parent == 0 ? NULL : &note_at(walk, parent)->call, span,
			event, walk->state->process, walk->stack->thread,
			walk->stack->stream, walk->stream->clock.time});
}

static void
settle_waits(struct walk *walk, const struct mt_event *reading)
{
	g_autoptr(GArray) waits = clock_settle(&walk->stream->clock, reading);

	for (size_t i = 0; waits != NULL && i < waits->len; i++) {
		const struct call_wait *wait =
		    &g_array_index(waits, struct call_wait, i);

		if (wait->context != NULL && wait->ns != 0)
			walk->visitor->wait(walk->context, wait);
	}
}

/* `depth` is that of the frame that the time went to, or 0. */
static void
suspect_wait(struct walk *walk, struct elapsed interval, size_t depth)
{
	const struct call *call = &note_at(walk, depth)->call;
	struct call_wait wait = {interval.ns, interval.cause, NULL,
	    call->function, call->site, call->data};

	if (depth != 0) {
		state_context(walk->state);
		wait.context = walk->stack->frames[depth - 1].context;
	}
	clock_suspect(&walk->stream->clock, wait);
}

/* Charges the time up to an event to the stack's outer `depth` frames. */
static inline void
pass_time(struct walk *walk, size_t depth, const struct span *span,
    const struct mt_event *event)
{
	struct stream *stream = walk->stream;
	struct elapsed interval = clock_advance(&stream->clock, event);
	size_t timed = span->selected && stream->stretch == span->stretch ?
	    note_at(walk, depth)->timed :
	    0;

	if (timed != 0) {
		stream->costs[COST_NS] += interval.ns;
		stream->costs[COST_RECORDER_PS] += interval.recorder_ps;
		times_add(&note_at(walk, timed)->call.self,
		    (struct times){interval.ns, interval.recorder_ps, 0,
			interval.stamp_ps});
	}
	if (interval.may_be_wait && walk->visitor->wait != NULL)
		suspect_wait(walk, interval, timed);
	stream->stretch = span->selected ? span->stretch : 0;
}

static inline uint32_t *
open_frames(struct walk *walk, uint32_t function)
{
	GArray **open = &walk->stream->open;

	if (*open == NULL)
		*open = walk->spare->len == 0 ?
		    g_array_new(false, true, sizeof(uint32_t)) :
		    g_ptr_array_steal_index(walk->spare, walk->spare->len - 1);
	if (function >= (*open)->len)
		g_array_set_size(*open, walk->functions->count);
	return &g_array_index(*open, uint32_t, function);
}

static inline void
begin_frame(
    struct walk *walk, const struct span *span, const struct mt_event *event)
{
	size_t depth = walk->stack->depth;
	const struct frame_note *outer = note_at(walk, depth - 1);
	struct frame_note *note = note_at(walk, depth);
	struct site_note site = site_note(walk, event->site);
	uint32_t function = walk->functions->of_site[event->site];

	note->calling = site.is_called ? depth : outer->calling;
	note->timed = site.is_called && site.is_timed ? depth : outer->timed;
	if (!site.is_called)
		return;
	note->call = (struct call){.function = function,
	    .site = event->site,
	    .caller = event->caller,
	    .is_counted = event->kind == MT_ENTER &&
		span->passes[event->site] && !site.is_continuation,
	    .is_outermost = (*open_frames(walk, function))++ == 0};
	memcpy(note->call.costs, walk->stream->costs, sizeof(note->call.costs));
	walk->stream->costs[COST_CALLS] += note->call.is_counted;
	visit(walk, walk->visitor->begin, depth, span, event);
}

static inline void
end_frame(struct walk *walk, size_t depth, const struct span *span,
    const struct mt_event *event)
{
	struct stream *stream = walk->stream;
	struct call *call = &note_at(walk, depth)->call;

	if (depth == 0 || note_at(walk, depth)->calling != depth)
		return;
	for (size_t i = 0; i < COST_COUNT; i++)
		call->costs[i] = stream->costs[i] - call->costs[i];
	--*open_frames(walk, call->function);
	if (note_at(walk, depth - 1)->calling == 0)
		g_ptr_array_add(walk->spare, g_steal_pointer(&stream->open));
	visit(walk, walk->visitor->end, depth, span, event);
}

static void
take_rare_event(
    struct walk *walk, const struct span *span, const struct mt_event *event)
{
	struct stream_clock *clock = &walk->stream->clock;
	unsigned shown =
	    walk->visitor->wanted | MT_WANT(MT_MARK) | MT_WANT(MT_GAP);

	if (event->kind == MT_MARK || event->kind == MT_CLOCK) {
		if (event->flags & MT_HAS_TIME)
			pass_time(walk, walk->stack->depth, span, event);
		if (event->kind == MT_CLOCK && walk->visitor->wait != NULL)
			settle_waits(walk, event);
	} else if (event->kind == MT_EXTERNAL) {
		clock->cause =
		    MAX(clock->cause, site_note(walk, event->site).cause);
	} else if (event->kind == MT_GAP) {
		walk->stream->stretch = 0;
	}
	if (MT_WANT(event->kind) & shown && span->passes[event->site])
		visit(walk, walk->visitor->other, 0, span, event);
}

static inline void
count_event(struct stream *stream, enum cost cost, bool passes)
{
	stream->costs[cost] += passes;
	stream->clock.events++;
}

static inline void
take_event(
    struct walk *walk, const struct span *span, const struct mt_event *event)
{
	size_t depth = walk->stack->depth;
	bool passes = span->passes[event->site];

	switch (event->kind) {
	case MT_LOAD:
		count_event(walk->stream, COST_LOADS, passes);
		break;
	case MT_STORE:
		count_event(walk->stream, COST_STORES, passes);
		break;
	case MT_BRANCH:
		count_event(walk->stream, COST_BRANCHES, passes);
		break;
	case MT_ENTER:
	case MT_PUSH:
		if (event->flags & MT_HAS_TIME)
			pass_time(walk, depth - 1, span, event);
		begin_frame(walk, span, event);
		break;
	case MT_LEAVE:
	case MT_POP:
		if (event->flags & MT_HAS_TIME)
			pass_time(walk, depth, span, event);
		end_frame(walk, depth, span, event);
		break;
	default:
		take_rare_event(walk, span, event);
	}
}

static void
turn_to(struct walk *walk, struct state *state, struct stack *stack)
{
	if (stack->stream >= walk->streams->len)
		g_array_set_size(walk->streams, stack->stream + 1);
	walk->state = state;
	walk->stack = stack;
	walk->stream =
	    &g_array_index(walk->streams, struct stream, stack->stream);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct walk *walk = (struct walk *)analysis;

	turn_to(walk, state, state->stack);
	for (size_t i = 0; i < span->count; i++)
		take_event(walk, span, &span->events[i]);
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct walk *walk = (struct walk *)analysis;
	const GPtrArray *stacks = state->stacks->by_stream;

	for (size_t i = 0; i < stacks->len; i++) {
		if (stacks->pdata[i] == NULL)
			continue;
		turn_to(walk, state, stacks->pdata[i]);
		settle_waits(walk, NULL);
		for (size_t depth = walk->stack->depth; depth > 0; depth--)
			end_frame(walk, depth, NULL, NULL);
	}
	g_array_set_size(walk->streams, 0);
}

static void
walk_free(void *data)
{
	struct walk *walk = data;

	g_free(walk->sites);
	g_array_unref(walk->streams);
	g_ptr_array_unref(walk->spare);
	g_free(walk);
}

struct analysis *
call_walk_new(struct session *session, struct groups *functions,
    const struct call_visitor *visitor, void *context)
{
	static const struct analysis_methods methods = {
	    .take = take, .end_process = end_process};
	const struct mt_program *program = session->program;
	unsigned events = MT_WANT_STACK | MT_WANT(MT_MARK) | MT_WANT(MT_GAP) |
	    visitor->wanted;
	struct walk *walk = g_new(struct walk, 1);

	if (visitor->wait != NULL && program->kinds & MT_TRACE_TIME)
		events |= MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) |
		    MT_WANT(MT_CLOCK) | MT_WANT(MT_EXTERNAL);
	*walk = (struct walk){.analysis = {.methods = &methods,
				  .events = events,
				  .state = STATE_STACKS,
				  .frame_size = sizeof(struct frame_note)},
	    .program = program,
	    .functions = functions,
	    .visitor = visitor,
	    .context = context,
	    .sites = g_new0(struct site_note, site_capacity(program)),
	    .streams = g_array_new(false, true, sizeof(struct stream)),
	    .spare =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
	session_own(session, walk, walk_free);
	return &walk->analysis;
}
