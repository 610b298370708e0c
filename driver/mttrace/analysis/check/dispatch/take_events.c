#include "analysis/check/dispatch/take_events.h"

#include "analysis/check/bad_frees.h"
#include "analysis/check/dispatch/callees.h"
#include "analysis/check/dispatch/take_access.h"
#include "analysis/check/dispatch/unseen_order.h"
#include "analysis/check/frames.h"
#include "analysis/check/unset_values.h"

void
check_begin_memory(struct check *check, bool is_complete)
{
	check->checker.states = byte_states_new();
	check->checker.heap = heap_new(is_complete);
	check->races = races_new(&check->checker);
	check->marked_globals = 0;
}

void
check_end_memory(struct check *check)
{
	byte_states_free(check->checker.states);
	heap_free(check->checker.heap);
	races_free(check->races);
}

static void
activate_races(struct check *check)
{
	check->races->is_active = true;
	if (check->checker.problems & PROBLEM_BIT(PROBLEM_RACE))
		races_begin_span(check->races);
}

/* Anything may have happened in a gap, so all that was known is dropped. */
static void
forget_memory(struct check *check)
{
	check_end_memory(check);
	check_begin_memory(check, false);
	activate_races(check);
}

/* A ring has lost more of one thread's past than of another's. */
static void
take_gap(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	bool has_threads = checker->state->process->threads > 1;

	check->result.has_gaps = check->has_resumed = true;
	checker->stream->is_after_gap = true;
	lock_thread_forget(
	    lock_state_thread(check->locks, checker->span->batch->thread));
	forget_memory(check);
	if (event->code == MT_GAP_RING) {
		for (size_t i = check->first_finding;
		    has_threads && i < check->findings.all->len; i++)
			((struct finding *)check->findings.all->pdata[i])
			    ->count = 0;
	} else if (event->code != MT_GAP_PAUSED) {
		check->is_cut_short |= has_threads;
	}
}

static void
assume_written(struct checker *checker)
{
	checker->opaque_calls++;
	byte_states_assume_set(checker->states);
}

static void
run_untraced(struct check *check, unsigned traits)
{
	if (traits & CALLEE_WRITES)
		assume_written(&check->checker);
	if (traits & CALLEE_SYNCHRONISES) {
		check->checker.stream->is_unordered = true;
		races_call_untraced(check->races, traits & CALLEE_IS_UNNAMED);
	}
}

/* A call through a pointer that goes straight to the heap is taken to do no
 * more. */
static bool
calls_allocator(const struct checker *checker, const struct mt_event *event)
{
	const struct mt_batch *batch = checker->span->batch;

	return checker->stream->calls_malloc ||
	    (*checker_site(checker, event->site)->name == '\0' &&
		event + 1 < batch->events + batch->count &&
		event[1].kind == MT_FREE);
}

static void
take_ending(struct check *check, const struct mt_event *call)
{
	struct checker *checker = &check->checker;

	checker->stream->is_ending = true;
	if (strcmp(checker_site(checker, call->site)->name, "exit") == 0)
		check->has_called_exit = true;
	else if (checker->span->batch->thread == 1)
		check->has_first_thread_quit = true;
}

static void
take_external(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct site_facts *facts = &checker->sites.facts[event->site];
	struct ordered_thread *thread = check->races->thread;

	if (facts->callee == 0)
		facts->callee =
		    callee_traits(checker_site(checker, event->site));
	if (facts->callee & CALLEE_ENDS_THREAD)
		take_ending(check, event);
	if (thread != NULL && (facts->callee & CALLEE_SENDS))
		happens_before_send(check->races->order, thread);
	if (thread != NULL && (facts->callee & CALLEE_DEFERS_RELEASE))
		thread->releases_at_exit = true;
	checker->untraced_calls += !(facts->callee & CALLEE_USES_ARGUMENTS);
	if (checker->frame->mask & checker->sites.masks[event->site] &
	    MASK_OF_VALUES)
		values_call_library(checker, event);
	if ((facts->callee & (CALLEE_WRITES | CALLEE_SYNCHRONISES)) &&
	    !calls_allocator(checker, event))
		run_untraced(check, facts->callee);
}

static struct frame_checks *
frame_at(struct check *check, size_t from_top)
{
	const struct stack *stack = check->checker.state->stack;

	if (stack->depth <= from_top)
		return NULL;
	return frame_data(
	    stack, stack->depth - 1 - from_top, check->frame_offset);
}

/*
 * A library's thread may wait for others between the functions that it calls.
 * After a pause, the program's own outer frames may still run their plain code,
 * which can use the same locks and atomics as traced code.
 */
static void
cross_outermost_frame(struct check *check)
{
	struct ordered_thread *thread = check->races->thread;

	if (thread != NULL && thread->releases_at_exit)
		happens_before_meet_all(check->races->order, thread);
	if (thread == NULL || !thread->is_foreign)
		return;
	run_untraced(check, CALLEE_SYNCHRONISES);
	if (check->has_resumed)
		happens_before_meet_all(check->races->order, thread);
}

static void
take_entry(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct frame_checks *caller = frame_at(check, 1);

	/* A forked child starts inside calls, and has its parent's blocks. */
	if (!check->has_begun && event->kind == MT_PUSH &&
	    checker->state->process->parent_pid != 0)
		checker->heap->is_complete = false;
	check->has_begun = true;
	checker->frame = frame_at(check, 0);
	frame_enter(checker, event, caller);
	if (check->races->thread != NULL && check->races->thread->once != 0)
		happens_before_run_once(
		    check->races->order, check->races->thread);
	if (checker->frame->function->is_opaque)
		assume_written(checker);
	if (caller == NULL) {
		cross_outermost_frame(check);
		receive_signals(check->races);
		checker->frame->ignores_races |=
		    follows_plain_code(check, event);
	}
	checker->frame->ignores_races |= may_be_exit_handler(check);
	if (caller == NULL && checker->state->stack->thread != 1)
		lock_state_thread(check->locks, checker->state->stack->thread)
		    ->has_ended = false;
}

/* When a process exits, the reader closes the frames of its running threads. */
static bool
is_stopped_by_exit(const struct checker *checker, const struct mt_event *leave)
{
	const struct mt_process *process = checker->state->process;

	return leave->code == MT_NORETURN && !checker->stream->is_ending &&
	    process->complete && process->signal == 0;
}

/* Untraced code goes on after each function that it has called. */
static void
take_exit(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	const struct stack *stack = checker->state->stack;

	if (stack->depth == 0)
		return;
	uint32_t call = stack->frames[stack->depth - 1].caller;

	frame_leave(checker, event, frame_at(check, 1), call);
	if (checker->frame->function->is_opaque)
		assume_written(checker);
	if (checker->sites.facts[call].callee != 0)
		run_untraced(check, checker->sites.facts[call].callee);
	if (stack->depth > 1)
		return;
	struct lock_thread *thread =
	    lock_state_thread(check->locks, stack->thread);
	bool returns = event->kind == MT_LEAVE && event->code == MT_RETURN;

	assume_written(checker);
	cross_outermost_frame(check);
	check->exit.has_main_returned |=
	    returns && checker->frame->function->is_main;
	thread->has_ended = !thread->wait.is_open && event->kind == MT_LEAVE &&
	    (stack->thread != 1 || !returns) &&
	    !is_stopped_by_exit(checker, event);
}

static void
take_block(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	if (check->races->thread != NULL && event->kind == MT_FREE) {
		struct place place;

		if (object_map_find_freed(
			checker->state->objects, event, &place) &&
		    place.base == event->address)
			races_take_block(check->races, event, place.size);
	}
	if (event->kind == MT_FREE) {
		heap_release(checker, event, free_is_sound(checker, event));
		return;
	}
	heap_allocate(checker, event);
	frame_take_bound(checker, event);
	if (check->races->thread != NULL &&
	    checker_site(checker, event->site)->family != MT_DECLARED)
		races_take_block(check->races, event, event->size);
}

static void
take_sync(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	if (checker->problems & PROBLEM_BIT(PROBLEM_RACE))
		races_take_sync(check->races, event);
	if (event->code >= MT_SYNC_ATOMIC_WRITE)
		return;
	checker->stream->is_unordered &= event->code == MT_SYNC_RESET;
	lock_state_apply(
	    check->locks, checker->state, checker->span->batch, event);
}

static void
take_reference(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	if (event->address != 0) {
		g_array_append_val(check->exit.references,
		    ((struct reference){event->address, event->size}));
		return;
	}
	if (!check->is_searched &&
	    (checker->sites.common_kinds & MT_TRACE_ALLOC))
		leaks_find(checker, &check->exit);
	check->is_searched = true;
}

static void
take_other(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	switch (event->kind) {
	case MT_BOUND:
		frame_take_bound(checker, event);
		if (checker->sites.facts[event->site].provenance & MT_NO_BOUND)
			run_untraced(
			    check, CALLEE_WRITES | CALLEE_SYNCHRONISES);
		break;
	case MT_EXTERNAL:
		take_external(check, event);
		break;
	case MT_ALLOC:
	case MT_FREE:
		take_block(check, event);
		break;
	case MT_BLOCK:
		/* A window of a running program starts with these, and no gap.
		 */
		check->result.has_gaps = check->has_resumed = true;
		checker->heap->is_complete = false;
		activate_races(check);
		break;
	case MT_REGION:
		heap_note_region(checker, event);
		frame_note_region(checker, event);
		break;
	case MT_SYNC:
		take_sync(check, event);
		break;
	case MT_REFERENCE:
		take_reference(check, event);
		break;
	case MT_GAP:
		take_gap(check, event);
		break;
	case MT_SIGNAL:
		bad_frees_note_signal(checker, event);
		break;
	default:
		break;
	}
}

static void
turn_to_stream(struct check *check, uint32_t number)
{
	if (number >= check->streams->len)
		g_ptr_array_set_size(check->streams, number + 1);
	struct stream_checks *stream = check->streams->pdata[number];

	if (stream == NULL) {
		stream = check->streams->pdata[number] =
		    g_new0(struct stream_checks, 1);
		stream->values =
		    g_array_new(false, false, sizeof(struct unset_value));
	}
	check->checker.stream = stream;
}

static void
turn_to_frame(struct check *check)
{
	check->checker.frame = check->checker.state->stack->depth != 0 ?
	    frame_at(check, 0) :
	    &check->no_frame;
}

/* Settles what had to wait for the next event, which is given. */
static void
look_ahead(struct check *check, const struct mt_event *next)
{
	struct checker *checker = &check->checker;

	if (checker->stream->is_after_gap) {
		checker->stream->is_after_gap = false;
		forget_memory(check);
	}
	if (checker->heap->resized != NULL &&
	    (next->kind != MT_ALLOC ||
		checker->heap->resizer != checker->stream))
		heap_end_resize(checker);
}

static void
begin_span(struct check *check, const struct span *span)
{
	struct checker *checker = &check->checker;
	const struct mt_process *process = span->batch->process;

	checker->span = span;
	state_begin(checker->state, span->batch);
	turn_to_stream(check, span->batch->stream);
	turn_to_frame(check);
	look_ahead(check, span->events);
	if (check->marked_globals != process->global_count) {
		check->marked_globals = process->global_count;
		globals_mark(checker, process);
	}
	if ((check->races->is_active || span->batch->thread != 1) &&
	    (checker->problems & PROBLEM_BIT(PROBLEM_RACE))) {
		races_begin_span(check->races);
		resume_wait(check, span);
	}
}

void
check_take(
    struct analysis *analysis, const struct span *span, struct state *unused)
{
	struct check *check = (struct check *)analysis;
	struct checker *checker = &check->checker;
	const struct mt_event *event = span->events, *end = event + span->count;
	const unsigned steps = analysis->events & STEP_KINDS;

	(void)unused;
	if (!check->is_cut_short)
		begin_span(check, span);
	while (!check->is_cut_short &&
	    (event = take_steps(checker, check->races, steps, event, end)) !=
		end) {
		unsigned kind = MT_WANT(event->kind);

		state_before(checker->state, event);
		if (kind & FRAME_OPENING)
			take_entry(check, event);
		else if (kind & FRAME_CLOSING)
			take_exit(check, event);
		else
			take_other(check, event);
		state_after(checker->state, event);
		if (kind & FRAME_CLOSING)
			turn_to_frame(check);
		if (++event != end &&
		    (kind & (MT_WANT(MT_FREE) | MT_WANT(MT_GAP))))
			look_ahead(check, event);
	}
}
