#include "analysis/check/dispatch/take_calls.h"

#include "analysis/check/dispatch/callees.h"
#include "analysis/check/dispatch/unseen_order.h"
#include "analysis/check/frames.h"
#include "analysis/check/heap.h"
#include "analysis/check/unset_values.h"

static void
assume_written(struct checker *checker)
{
	checker->opaque_calls++;
	byte_states_assume_set(checker->states);
}

void
run_untraced(struct check *check, unsigned traits)
{
	if (traits & CALLEE_WRITES)
		assume_written(&check->checker);
	if (traits & CALLEE_SYNCHRONISES) {
		check->checker.stream->is_unordered = true;
		races_call_untraced(check->races, traits & CALLEE_IS_UNNAMED);
	}
}

/* A call through a pointer to malloc() or free() is taken to do no more. */
static bool
calls_allocator(const struct checker *checker, unsigned callee, bool frees)
{
	return checker->stream->calls_malloc ||
	    ((callee & CALLEE_IS_UNNAMED) && frees);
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

void
take_external(struct check *check, const struct mt_event *event, bool frees)
{
	struct checker *checker = &check->checker;
	struct site_facts *facts = &checker->sites.facts[event->site];
	struct ordered_thread *thread = check->races->thread;

	if (facts->callee == 0) {
		facts->callee =
		    callee_traits(checker_site(checker, event->site));
		if (facts->callee & (CALLEE_WRITES | CALLEE_SYNCHRONISES))
			checker->sites.traits[event->site] |= CALL_WAS_UNTRACED;
		if (facts->callee == CALLEE_KNOWN)
			checker->sites.traits[event->site] |= CALL_IS_HARMLESS;
	}
	if (facts->callee & CALLEE_ENDS_THREAD)
		take_ending(check, event);
	if (thread != NULL && (facts->callee & CALLEE_SENDS))
		happens_before_send(check->races->order, thread);
	if (thread != NULL && (facts->callee & CALLEE_DEFERS_RELEASE))
		thread->releases_at_exit = true;
	checker->untraced_calls += !(facts->callee & CALLEE_USES_ARGUMENTS);
	if (uses_unset_value(checker, event->site))
		values_call_library(checker, event);
	if ((facts->callee & (CALLEE_WRITES | CALLEE_SYNCHRONISES)) &&
	    !calls_allocator(checker, facts->callee, frees))
		run_untraced(check, facts->callee);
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

/* A parent's other threads may be merged before or after the fork, wrongly. */
static bool
knows_heap_at_fork(const struct check *check)
{
	const struct mt_program *program = check->session->program;
	const struct mt_process *child = check->checker.process;

	if (check->result.has_gaps || !child->sees_inner_blocks ||
	    !(check->checker.sites.common_kinds & MT_TRACE_ALLOC))
		return false;
	for (size_t n = child->index; n-- > 0;)
		if (program->processes[n]->pid == child->parent_pid)
			return program->processes[n]->threads == 1 &&
			    program->processes[n]->complete;
	return false;
}

static void
enter_outermost(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	uint32_t thread = checker->span->batch->thread;

	/* A forked child starts inside calls, and has its parent's blocks. */
	if (!check->has_begun && event->kind == MT_PUSH &&
	    checker->process->parent_pid != 0) {
		checker->heap->is_complete = false;
		if (knows_heap_at_fork(check))
			heap_inherit(checker, check->has_packed_heap);
	}
	check->has_begun = true;
	cross_outermost_frame(check);
	receive_signals(check->races);
	checker->frame->ignores_races |=
	    follows_plain_code(check, event) || may_be_exit_handler(check);
	if (thread != 1)
		lock_state_thread(check->locks, thread)->has_ended = false;
}

void
take_entry(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct ordered_thread *thread = check->races->thread;

	frame_push(checker, event);
	const struct function_facts *function = frame_function(checker);

	if (function == NULL)
		function = site_table_add(
		    &checker->sites, checker_site(checker, event->site)->owner);
	checker->frame->ignores_races |= function->is_malloc;
	checker->frame->is_opaque = function->is_opaque;
	if (event->kind == MT_ENTER)
		frame_begin(checker, event);
	if (thread != NULL && thread->once != 0)
		happens_before_run_once(check->races->order, thread);
	if (function->is_opaque)
		assume_written(checker);
	if (checker->stream->depth == 1)
		enter_outermost(check, event);
	else
		checker->frame->ignores_races |= may_be_exit_handler(check);
	checker->frame->is_ordinary = checker->stream->depth > 1 &&
	    !function->is_opaque &&
	    checker->frame->ignores_races == checker->frame[-1].ignores_races;
}

/* When a process exits, the reader closes the frames of its running threads. */
static bool
is_stopped_by_exit(const struct checker *checker, const struct mt_event *leave)
{
	const struct mt_process *process = checker->process;

	return leave->code == MT_NORETURN && !checker->stream->is_ending &&
	    process->complete && process->signal == 0;
}

static void
leave_outermost(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct lock_thread *thread =
	    lock_state_thread(check->locks, checker->span->batch->thread);
	bool returns = event->kind == MT_LEAVE && event->code == MT_RETURN;

	assume_written(checker);
	cross_outermost_frame(check);
	check->exit.has_main_returned |=
	    returns && frame_function(checker)->is_main;
	thread->has_ended = !thread->wait.is_open && event->kind == MT_LEAVE &&
	    (thread->number != 1 || !returns) &&
	    !is_stopped_by_exit(checker, event);
}

void
take_exit(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	if (checker->stream->depth == 0)
		return;
	frame_end(checker, event);
	if (checker->frame->is_opaque)
		assume_written(checker);
	/* Untraced code goes on after each function that it has called. */
	run_untraced(
	    check, checker->sites.facts[checker->frame->caller].callee);
	if (checker->stream->depth == 1)
		leave_outermost(check, event);
	frame_pop(checker, event);
}
