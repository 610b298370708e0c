#include "analysis/check/check.h"

#include "analysis/check/bad_frees.h"
#include "analysis/check/callees.h"
#include "analysis/check/deadlocks.h"
#include "analysis/check/frames.h"
#include "analysis/check/leaks.h"
#include "analysis/check/lock_order.h"
#include "analysis/check/take_access.h"
#include "analysis/check/unset_values.h"

struct check {
	struct analysis analysis;
	struct checker checker;
	struct findings findings;
	struct check_result result;
	const struct session *session;

	/* Of the current process. */
	GPtrArray *streams;
	struct races *races;
	struct lock_state *locks;
	struct lock_order *lock_order;
	struct exit_state exit;
	struct frame_checks no_frame; /* For events outside any call. */
	size_t first_finding, marked_globals;
	bool has_begun, is_searched;
	bool is_cut_short; /* Some thread's log has ended early. */
};

static void
on_acquired(void *context, struct lock_thread *thread, struct hold *hold,
    const struct wait *wait)
{
	struct check *check = context;
	const struct checker *checker = &check->checker;

	if (wait != NULL && !wait->has_limit && hold->count == 1 &&
	    (checker->problems & PROBLEM_BIT(PROBLEM_LOCK_ORDER)) &&
	    checker->span->passes[hold->at.site])
		lock_order_add(check->lock_order, checker->state, thread);
}

static void
stream_free(void *data)
{
	struct stream_checks *stream = data;

	if (stream != NULL)
		g_array_unref(stream->values);
	g_free(stream);
}

static void
begin_memory(struct check *check, bool is_complete)
{
	check->checker.states = byte_states_new();
	check->checker.heap = heap_new(is_complete);
	check->races = races_new(&check->checker);
	check->marked_globals = 0;
}

static void
end_memory(struct check *check)
{
	byte_states_free(check->checker.states);
	heap_free(check->checker.heap);
	races_free(check->races);
}

/* Anything may have happened in a gap, so all that was known is dropped. */
static void
forget_memory(struct check *check)
{
	end_memory(check);
	begin_memory(check, false);
	check->races->is_active = true;
	if (check->checker.problems & PROBLEM_BIT(PROBLEM_RACE))
		races_begin_span(check->races);
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	static const struct lock_listener listener = {.acquired = on_acquired};
	struct check *check = (struct check *)analysis;

	begin_memory(check, process->sees_inner_blocks);
	check->streams = g_ptr_array_new_with_free_func(stream_free);
	check->locks = lock_state_new(&listener, check);
	check->lock_order = lock_order_new();
	check->exit = (struct exit_state){
	    g_array_new(false, false, sizeof(struct reference)), check->locks,
	    false, check->session->site_passes};
	check->first_finding = check->findings.all->len;
	check->checker.copy_count = 0;
	check->has_begun = check->is_searched = check->is_cut_short = false;
}

static bool
has_live_block(const struct heap *heap)
{
	const struct block *block;
	GHashTableIter blocks;

	g_hash_table_iter_init(&blocks, heap->blocks);
	while (g_hash_table_iter_next(&blocks, NULL, (void **)&block))
		if (!block->is_freed && block->family != MT_MAPPING)
			return true;
	return false;
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct check *check = (struct check *)analysis;
	unsigned problems = check->checker.problems;

	if (!check->is_cut_short &&
	    (check->checker.sites.common_kinds & MT_TRACE_SYNC)) {
		if (problems & PROBLEM_BIT(PROBLEM_DEADLOCK))
			deadlocks_find(check->locks, state, &check->findings);
		lock_order_report(check->lock_order, &check->findings);
		waits_list(check->locks, state, check->result.waits);
	}
	check->result.unsearched += !check->is_searched &&
	    check->exit.has_main_returned &&
	    has_live_block(check->checker.heap);
	end_memory(check);
	g_ptr_array_unref(check->streams);
	lock_state_free(check->locks);
	lock_order_free(check->lock_order);
	g_array_unref(check->exit.references);
}

/* A ring has lost more of one thread's past than of another's. */
static void
take_gap(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	bool has_threads = checker->state->process->threads > 1;

	check->result.has_gaps = true;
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
		races_call_untraced(check->races);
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
take_external(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct site_facts *facts = &checker->sites.facts[event->site];

	if (facts->callee == 0)
		facts->callee =
		    callee_traits(checker_site(checker, event->site));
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

	return stack->depth > from_top ? analysis_frame(&check->analysis, stack,
					     stack->depth - 1 - from_top) :
					 NULL;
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
	frame_enter(checker, event, caller);
	if (checker->frame->function->is_opaque)
		assume_written(checker);
	if (caller == NULL && checker->state->stack->thread != 1)
		lock_state_thread(check->locks, checker->state->stack->thread)
		    ->has_ended = false;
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
	check->exit.has_main_returned |=
	    returns && checker->frame->function->is_main;
	thread->has_ended = !thread->wait.is_open && event->kind == MT_LEAVE &&
	    (stack->thread != 1 || !returns);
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
		heap_release(checker, event);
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
	case MT_ENTER:
	case MT_PUSH:
		take_entry(check, event);
		break;
	case MT_LEAVE:
	case MT_POP:
		take_exit(check, event);
		break;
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
	case MT_REGION:
		heap_note_region(checker, event);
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
begin_span(struct check *check, const struct span *span, struct state *state)
{
	struct checker *checker = &check->checker;
	const struct mt_event *first = span->events;

	checker->span = span;
	checker->state = state;
	turn_to_stream(check, span->batch->stream);
	checker->frame =
	    state->stack->depth != 0 ? frame_at(check, 0) : &check->no_frame;
	if (G_UNLIKELY(checker->stream->is_after_gap)) {
		checker->stream->is_after_gap = false;
		forget_memory(check);
	}
	if (G_UNLIKELY(check->marked_globals != state->process->global_count)) {
		check->marked_globals = state->process->global_count;
		globals_mark(checker, state->process);
	}
	if (checker->heap->resized != NULL &&
	    (first->kind != MT_ALLOC ||
		checker->heap->resizer != checker->stream))
		heap_end_resize(checker);
	if ((check->races->is_active || span->batch->thread != 1) &&
	    (checker->problems & PROBLEM_BIT(PROBLEM_RACE)))
		races_begin_span(check->races);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct check *check = (struct check *)analysis;
	struct checker *checker = &check->checker;
	const uint64_t *masks = checker->sites.masks;
	bool checks_accesses = analysis->events & MT_WANT_ACCESSES;

	if (check->is_cut_short)
		return;
	begin_span(check, span, state);
	for (const struct mt_event *event = span->events,
				   *end = event + span->count;
	    event != end; event++) {
		if (is_access(event)) {
			if (G_LIKELY(checks_accesses))
				take_access(checker, check->races, event,
				    masks[event->site]);
		} else if (event->kind != MT_BRANCH && event->kind != MT_JUMP) {
			take_other(check, event);
		} else if (G_UNLIKELY(
			       masks[event->site] & checker->frame->mask)) {
			values_take_edge(checker, event);
		}
	}
}

static unsigned
events_for(unsigned problems)
{
	unsigned events = MT_WANT_IDS | MT_WANT_STACK | MT_WANT(MT_ALLOC) |
	    MT_WANT(MT_FREE) | MT_WANT(MT_REGION) | MT_WANT(MT_EXTERNAL) |
	    MT_WANT(MT_SYNC) | MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL) |
	    MT_WANT(MT_BOUND);

	if (problems & (PROBLEMS_OF_MEMORY | PROBLEM_BIT(PROBLEM_RACE)))
		events |= MT_WANT_ACCESSES;
	if (problems & PROBLEM_BIT(PROBLEM_UNINITIALISED))
		events |= MT_WANT(MT_BRANCH) | MT_WANT(MT_JUMP);
	if (problems & PROBLEM_BIT(PROBLEM_LEAK))
		events |= MT_WANT(MT_REFERENCE);
	return events;
}

struct check *
check_new(const struct session *session, unsigned problems)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process};
	struct check *check = g_new0(struct check, 1);

	check->analysis = (struct analysis){.methods = &methods,
	    .events = events_for(problems),
	    .state = STATE_OBJECTS,
	    .frame_size = sizeof(struct frame_checks),
	    .needs_past = true};
	check->session = session;
	check->checker.findings = &check->findings;
	check->checker.problems = problems;
	check->no_frame.mask = MASK_ALWAYS;
	site_table_init(&check->checker.sites, session->program,
	    site_capacity(session->program));
	findings_init(&check->findings);
	check->result.findings = check->findings.all;
	check->result.waits =
	    g_array_new(false, false, sizeof(struct snapshot));
	return check;
}

void
check_free(struct check *check)
{
	site_table_clear(&check->checker.sites);
	findings_clear(&check->findings);
	g_array_unref(check->result.waits);
	g_free(check);
}

struct analysis *
check_analysis(struct check *check)
{
	return &check->analysis;
}

const struct check_result *
check_result(struct check *check)
{
	const struct mt_program *program = check->session->program;

	findings_finish(&check->findings);
	check->result.common_kinds =
	    check->checker.sites.common_kinds & program->kinds;
	for (size_t i = 0; i < program->function_count; i++)
		check->result.has_flows |=
		    program->functions[i]->flow_count != 0;
	return &check->result;
}
