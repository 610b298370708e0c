#include "analysis/check/dispatch/take_events.h"

#include "analysis/check/bad_frees.h"
#include "analysis/check/dispatch/packing.h"
#include "analysis/check/dispatch/take_access.h"
#include "analysis/check/dispatch/take_calls.h"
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
	bool has_threads = checker->process->threads > 1;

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
take_block(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;

	if (check->races->thread != NULL && event->kind == MT_FREE) {
		struct place place;

		if (object_map_find_freed(
			checker_objects(checker), event, &place) &&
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
	    check->locks, checker_state(checker), checker->span->batch, event);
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

/* Code announces a thread-local variable each time that it uses it. */
static bool
is_known_thread_local(struct checker *checker, const struct mt_event *region)
{
	struct bound *known = &checker->stream->thread_locals[region->address /
	    sizeof(uint64_t) % KNOWN_THREAD_LOCALS];

	if (checker->sites.facts[region->site].role != ROLE_THREAD_LOCAL)
		return false;
	if (known->start == region->address && known->size == region->size)
		return true;
	*known = (struct bound){region->address, region->size, region->site};
	return false;
}

/* Takes one of the events that change the map of objects. */
static void
take_object(struct check *check, const struct mt_event *event)
{
	struct checker *checker = &check->checker;
	struct state *state = checker_state(checker);

	state_before(state, event);
	if (event->kind == MT_REGION) {
		heap_note_region(checker, event);
		frame_note_region(checker, event);
	} else if (event->kind == MT_BLOCK) {
		/* A late window starts with these, and with no gap. */
		check->result.has_gaps = check->has_resumed = true;
		checker->heap->is_complete = false;
		activate_races(check);
	} else if (checker->problems & ~PROBLEMS_OF_LOCKS) {
		take_block(check, event);
	}
	state_after(state, event);
}

static void
take_bound(struct check *check, const struct mt_event *event)
{
	frame_take_bound(&check->checker, event);
	if (check->checker.sites.facts[event->site].provenance & MT_NO_BOUND)
		run_untraced(check, CALLEE_WRITES | CALLEE_SYNCHRONISES);
}

/* Settles what had to wait until the kind of the next event was known. */
static void
look_ahead(struct check *check, unsigned next_kind)
{
	struct checker *checker = &check->checker;

	if (next_kind == STEP_END)
		return;
	if (checker->stream->is_after_gap) {
		checker->stream->is_after_gap = false;
		forget_memory(check);
	}
	if (checker->heap->resized != NULL &&
	    (next_kind != MT_ALLOC ||
		checker->heap->resizer != checker->stream))
		heap_end_resize(checker);
}

static void
decide_on_entries(struct check *check)
{
	const struct ordered_thread *thread = check->races->thread;

	check->watches_entries = check->has_first_thread_quit ||
	    (thread != NULL && thread->once != 0);
}

void
take_event(
    struct check *check, const struct mt_event *event, unsigned next_kind)
{
	struct checker *checker = &check->checker;

	switch (event->kind) {
	case MT_LOAD:
	case MT_STORE:
		take_access(checker, check->races, event);
		return;
	case MT_ENTER:
	case MT_PUSH:
		take_entry(check, event);
		break;
	case MT_LEAVE:
	case MT_POP:
		take_exit(check, event);
		break;
	case MT_BOUND:
		take_bound(check, event);
		break;
	case MT_EXTERNAL:
		take_external(check, event, next_kind == MT_FREE);
		break;
	case MT_REGION:
		if (!is_known_thread_local(checker, event))
			take_object(check, event);
		break;
	case MT_ALLOC:
	case MT_BLOCK:
		take_object(check, event);
		break;
	case MT_FREE:
		take_object(check, event);
		look_ahead(check, next_kind);
		break;
	case MT_SYNC:
		take_sync(check, event);
		break;
	case MT_REFERENCE:
		take_reference(check, event);
		break;
	case MT_GAP:
		take_gap(check, event);
		look_ahead(check, next_kind);
		break;
	case MT_SIGNAL:
		bad_frees_note_signal(checker, event);
		break;
	default:
		break;
	}
	decide_on_entries(check);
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
		frames_grow(stream);
		stream->frames[0] =
		    (struct frame_checks){.traits = COMMON_TRAITS};
	}
	check->checker.stream = stream;
	check->checker.frame = &stream->frames[stream->depth];
}

void
begin_span(struct check *check, const struct span *span, unsigned first_kind)
{
	struct checker *checker = &check->checker;
	const struct mt_process *process = span->batch->process;

	checker->span = span;
	checker->process = process;
	state_begin(checker->lagging_state, span->batch);
	turn_to_stream(check, span->batch->stream);
	look_ahead(check, first_kind);
	if (check->marked_globals != process->global_count) {
		check->marked_globals = process->global_count;
		globals_mark(checker, process);
	}
	if ((check->races->is_active || span->batch->thread != 1) &&
	    (checker->problems & PROBLEM_BIT(PROBLEM_RACE))) {
		races_begin_span(check->races);
		resume_wait(check, span);
	}
	decide_on_entries(check);
}
