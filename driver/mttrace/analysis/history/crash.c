#include "analysis/history/crash.h"

#include <signal.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/history/known_bytes.h"
#include "libc_table.h"
#include "state/extent.h"

#define POINTER_SIZE sizeof(uint64_t)

/* How far from its pointer a field may be, after it and before it. */
#define FIELD_REACH COMMON_VALUES
#define HEADER_REACH 64

/* The last integers that were loaded are tried as indexes of an array. */
#define RECENT_INTEGERS 8
#define MAX_ELEMENT_SIZE 256

/* How far from the innermost frame's address the stack may have ended. */
#define FRAME_REACH (UINT64_C(64) << 10)

/* The last load of each sort before the crash, in its thread. */
struct suspects {
	const struct crash *crash;
	struct snapshot base;	  /* The site's `address_from`. */
	struct snapshot argument; /* That of the call to its function. */
	struct snapshot match;	  /* Of a value near the address. */
	struct snapshot word;	  /* Of a pointer's size. */
	struct snapshot integers[RECENT_INTEGERS];
	size_t integer_count;
};

/* A pass that stops at a crash, to try the indexes on its objects. */
struct arrival {
	struct analysis analysis;
	const struct suspects *suspects;
	const struct snapshot *index;
};

static bool
is_stack_end(const struct seen_event *seen, uint64_t address)
{
	const struct stack *stack = seen->state->stack;
	uint64_t frame =
	    stack->depth == 0 ? 0 : stack->frames[stack->depth - 1].address;

	return seen->batch->process->stack_start - address < MAIN_STACK_REACH ||
	    (frame != 0 && frame + FRAME_REACH - address < 2 * FRAME_REACH);
}

static bool
visit_signal(void *context, const struct seen_event *seen)
{
	struct crash *crash = context;

	crash->overflowed_stack = seen->event->code == SIGSEGV &&
	    seen->event->address != 0 &&
	    is_stack_end(seen, seen->event->address);
	return seen_keep(seen, &crash->signal);
}

/* The culprit is the stream's last access or free, if the signal came there. */
static bool
visit_culprit(void *context, const struct seen_event *seen)
{
	struct crash *crash = context;
	const struct mt_site *site =
	    seen->state->program->sites[seen->event->site];

	if (seen->batch->stream != crash->signal.stream)
		return false;
	if ((seen->event->flags & MT_FAULTED) ||
	    (seen->event->kind == MT_FREE &&
		site->position == snapshot_site(&crash->signal)->position))
		seen_keep(seen, &crash->culprit);
	else if (!(crash->culprit.event.flags & MT_FAULTED))
		crash->culprit.process = NULL;
	return true;
}

bool
crash_find(struct looker *looker, const struct mt_process *process,
    struct crash *crash)
{
	const struct mt_event *signal = &crash->signal.event;
	const struct snapshot *culprit = &crash->culprit;

	*crash = (struct crash){0};
	if (!look_back(looker,
		&(struct search_back){process_end(process), MT_WANT(MT_SIGNAL),
		    LOOK_NEAR, visit_signal, crash, NULL}))
		return false;
	look_back(looker,
	    &(struct search_back){crash->signal.moment,
		MT_WANT_ACCESSES | MT_WANT(MT_FREE), LOOK_NEAR, visit_culprit,
		crash, NULL});

	const struct libc_function *callee =
	    libc_find(snapshot_site(&crash->signal)->name);
	bool is_free =
	    culprit->process != NULL && culprit->event.kind == MT_FREE;

	crash->is_in_allocator =
	    is_free || (callee != NULL && callee->block.family != MT_NO_FAMILY);
	/* In a copy, the signal knows better where the fault was. */
	crash->has_address = (signal->flags & MT_HAS_ADDRESS) != 0 &&
	    (signal->code == SIGSEGV || signal->code == SIGBUS);
	crash->address = signal->address;
	if (culprit->process != NULL && (signal->address == 0 || is_free)) {
		crash->has_address = true;
		crash->address = culprit->event.address;
	}
	return true;
}

static bool
is_canonical(uint64_t address)
{
	return address >> 47 == 0 || ~address >> 47 == 0;
}

static bool
value_explains(const struct mt_value *value, const struct crash *crash)
{
	const struct snapshot *culprit = &crash->culprit;
	uint64_t address =
	    culprit->process != NULL ? culprit->event.address : crash->address;
	uint64_t word = value_word(value, 0, value->size);
	bool is_pointer = value->element_class == MT_POINTER;

	if (!crash->has_address || value->size != POINTER_SIZE ||
	    (word < COMMON_VALUES && !is_pointer))
		return false;
	/* The kernel reports 0 for an address that is not canonical. */
	if (address == 0 && culprit->process == NULL && !is_canonical(word))
		return is_pointer;
	return address - word < FIELD_REACH || word - address <= HEADER_REACH;
}

static bool
load_explains(const struct snapshot *load, const struct crash *crash)
{
	struct mt_value value;

	return snapshot_value(load, &value) && value_explains(&value, crash);
}

/* What an earlier slice has must not replace what a later one had. */
static bool
keep_latest(const struct seen_event *seen, struct snapshot *suspect)
{
	return mt_event_id(seen->batch, seen->event) > suspect->id &&
	    seen_keep(seen, suspect);
}

static bool
visit_load(void *context, const struct seen_event *seen)
{
	struct suspects *suspects = context;
	const struct crash *crash = suspects->crash;
	const struct snapshot *use = &crash->signal;
	const struct mt_event *load = seen->event;
	size_t depth = seen->state->stack->depth;
	struct snapshot *oldest =
	    &suspects->integers[suspects->integer_count % RECENT_INTEGERS];
	struct mt_value value;
	bool is_found = false;

	if (seen->batch->stream != use->stream || (load->flags & MT_FAULTED))
		return false;
	if (load->site == snapshot_site(use)->address_from &&
	    depth == use->depth)
		is_found = keep_latest(seen, &suspects->base);
	if (load->site == argument_site(use) && depth + 1 == use->depth)
		is_found = keep_latest(seen, &suspects->argument);
	if (!mt_result(seen->batch, load, &value)) {
		if (load->size == POINTER_SIZE)
			is_found |= keep_latest(seen, &suspects->word) &&
			    snapshot_site(use)->address_from == 0;
	} else if (value_explains(&value, crash)) {
		is_found |= keep_latest(seen, &suspects->match);
	} else if (value.element_class == MT_INTEGER &&
	    value.size <= POINTER_SIZE &&
	    value_word(&value, 0, value.size) * MAX_ELEMENT_SIZE >=
		COMMON_VALUES) {
		suspects->integer_count += keep_latest(seen, oldest);
	}
	return is_found;
}

static void
pick_signals(void *part, const struct span *span, uint64_t *picks)
{
	(void)part;
	for (size_t i = 0; i < span->count; i++)
		if (span->events[i].kind == MT_SIGNAL)
			pick_event(picks, i);
}

/* Whether taking some multiple of `index` away leaves an array's start. */
static bool
index_explains(struct object_map *objects, uint64_t index, uint64_t address)
{
	for (uint64_t size = 1; size <= MAX_ELEMENT_SIZE; size++) {
		struct place place;

		object_map_find(objects, address - index * size, &place);
		if (place.object->kind != OBJECT_UNKNOWN &&
		    place.offset < MAX_ELEMENT_SIZE)
			return true;
	}
	return false;
}

static const struct snapshot *
find_index(const struct suspects *suspects, struct object_map *objects,
    const struct crash *crash)
{
	size_t count = MIN(suspects->integer_count, RECENT_INTEGERS);

	for (size_t age = 1; crash->has_address && age <= count; age++) {
		const struct snapshot *load =
		    &suspects->integers[(suspects->integer_count - age) %
			RECENT_INTEGERS];
		struct mt_value value;
		uint64_t index, sign;

		if (!snapshot_value(load, &value))
			continue;
		index = value_word(&value, 0, value.size);
		sign = UINT64_C(1) << (8 * value.size - 1);
		if (index_explains(objects, index, crash->address) ||
		    index_explains(
			objects, (index ^ sign) - sign, crash->address))
			return load;
	}
	return NULL;
}

static size_t
add_origin(struct lead *origin, const struct snapshot *load, bool is_guess)
{
	if (load->process == NULL)
		return 0;
	*origin = (struct lead){.load = *load,
	    .range = range_of(&load->event),
	    .is_guess = is_guess};
	return 1;
}

static size_t
guess_origins(const struct suspects *suspects, struct lead *origins)
{
	const struct snapshot *argument = &suspects->argument;
	size_t count = 0;

	if (argument->value.size == 0)
		count += add_origin(origins, argument, true);
	if (suspects->word.id > argument->id)
		count += add_origin(origins + count, &suspects->word, true);
	return count;
}

static void
arrive(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct arrival *arrival = (struct arrival *)analysis;
	const struct crash *crash = arrival->suspects->crash;

	analysis->is_done = span->batch->process == crash->signal.process;
	if (analysis->is_done)
		arrival->index =
		    find_index(arrival->suspects, state->objects, crash);
}

static void *
new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

/* An index explains only an address that the program itself computed. */
static const struct snapshot *
search_for_index(struct session *session, const struct suspects *suspects)
{
	static const struct analysis_methods methods = {
	    .take = arrive, .scan = pick_signals, .new_part = new_part};
	const struct crash *crash = suspects->crash;
	struct arrival arrival = {
	    {&methods, .events = MT_WANT(MT_SIGNAL), .state = STATE_OBJECTS},
	    suspects, NULL};

	if (suspects->integer_count != 0 && crash->has_address &&
	    !crash->is_in_allocator)
		analysis_run(session, &arrival.analysis);
	return arrival.index;
}

size_t
origins_of_crash(struct session *session, struct looker *looker,
    const struct crash *crash, struct lead origins[MAX_ORIGINS])
{
	struct suspects suspects = {.crash = crash};
	const struct snapshot *index;

	look_back(looker,
	    &(struct search_back){crash->signal.moment, MT_WANT(MT_LOAD),
		LOOK_NEAR, visit_load, &suspects, NULL});
	if (load_explains(&suspects.base, crash))
		return add_origin(origins, &suspects.base, false);
	if (load_explains(&suspects.argument, crash))
		return add_origin(origins, &suspects.argument, false);
	if ((index = search_for_index(session, &suspects)) != NULL) {
		add_origin(origins, index, false);
		origins->is_index = true;
		return 1;
	}
	if (suspects.match.process != NULL)
		return add_origin(
		    origins, &suspects.match, crash->address < COMMON_VALUES);
	if (suspects.base.process != NULL)
		return add_origin(origins, &suspects.base, false);
	return crash->has_address ? guess_origins(&suspects, origins) : 0;
}
