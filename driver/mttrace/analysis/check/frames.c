#include "analysis/check/frames.h"

#include "analysis/check/unset_values.h"

/* The locals of a larger frame are marked one by one. */
#define MAX_PATTERN (UINT64_C(16) << 10)
#define MAX_FRAME (UINT64_C(1) << 30)

/* A name that starts with _ may be the linker's, and have no true size. */
void
globals_mark(struct checker *checker, const struct mt_process *process)
{
	uint64_t end = 0;

	for (size_t i = 0; i < process->global_count; i++) {
		const struct mt_global *global = &process->globals[i];

		end = MAX(end, global->address + global->variable.size);
		if (global->variable.size != 0 &&
		    global->variable.name[0] != '_' &&
		    end == global->address + global->variable.size &&
		    (i + 1 == process->global_count ||
			global[1].address >= end))
			byte_states_change(
			    checker->states, end - 1, 1, ~0u, BYTE_LAST);
	}
}

static uint8_t
state_of_local(
    const struct checker *checker, const struct function_facts *facts, size_t n)
{
	if (facts->function->flow_count == 0 ||
	    !(checker->problems & PROBLEM_BIT(PROBLEM_UNINITIALISED)))
		return 0;
	return facts->is_private[n] ? BYTE_UNSET | BYTE_PRIVATE : BYTE_UNSET;
}

/* Locals that are never live together may share a slot, from its start. */
static void
draw_local(struct frame_pattern *pattern, uint64_t offset, uint64_t size,
    uint8_t state)
{
	uint8_t *bytes = pattern->bytes + offset;
	bool is_shared = bytes[0] != 0;
	bool is_longest =
	    !is_shared || bytes[size - 1] == 0 || (bytes[size - 1] & BYTE_LAST);

	for (uint64_t i = 0; i < size; i++) {
		/* Until the pattern is finished, BYTE_LIVE means taken. */
		bytes[i] = bytes[i] != 0 ? bytes[i] & (state | BYTE_LIVE) :
					   state | BYTE_LIVE;
	}
	bytes[size - 1] |= is_longest ? BYTE_LAST : 0;
}

static void
draw_pattern(struct checker *checker, struct function_facts *facts,
    const struct mt_event *entry)
{
	const struct mt_function *function = facts->function;
	struct frame_pattern *pattern = &facts->pattern;

	pattern->bytes = g_malloc0(pattern->size);
	for (size_t n = 0; n < function->local_count; n++) {
		uint64_t address =
		    mt_local_address(checker->span->batch, entry, n);

		if (address != 0 && function->locals[n].size != 0)
			draw_local(pattern,
			    address - entry->address - pattern->offset,
			    function->locals[n].size,
			    state_of_local(checker, facts, n));
	}
	for (uint64_t i = 0; i < pattern->size; i++) {
		pattern->bytes[i] &= ~BYTE_LIVE;
		pattern->is_exposed |=
		    (pattern->bytes[i] & (BYTE_UNSET | BYTE_PRIVATE)) ==
		    BYTE_UNSET;
	}
}

static void
measure_frame(struct checker *checker, struct function_facts *facts,
    const struct mt_event *entry)
{
	const struct mt_function *function = facts->function;
	uint64_t low = UINT64_MAX, high = 0;

	g_free(facts->pattern.bytes);
	facts->pattern = (struct frame_pattern){.process = checker->process};
	for (size_t n = 0; n < function->local_count; n++) {
		uint64_t address =
		    mt_local_address(checker->span->batch, entry, n);
		uint64_t size = function->locals[n].size;

		if (size > MAX_FRAME || address + size < address)
			return;
		if (address != 0 && size != 0) {
			low = MIN(low, address);
			high = MAX(high, address + size);
		}
	}
	if (high <= low || high - low > MAX_FRAME)
		return;
	facts->pattern.offset = low - entry->address;
	facts->pattern.size = high - low;
	if (facts->pattern.size <= MAX_PATTERN)
		draw_pattern(checker, facts, entry);
}

static void
mark_large_frame(struct checker *checker, const struct function_facts *facts,
    const struct mt_event *entry)
{
	byte_states_set(
	    checker->states, checker->frame->locals, facts->pattern.size, 0);
	for (size_t n = 0; n < facts->function->local_count; n++) {
		uint64_t address =
		    mt_local_address(checker->span->batch, entry, n);

		if (address != 0)
			byte_states_set(checker->states, address,
			    facts->function->locals[n].size,
			    state_of_local(checker, facts, n) & BYTE_UNSET);
	}
}

void
frame_mark_locals(struct checker *checker, const struct mt_event *entry)
{
	struct function_facts *facts = frame_function(checker);
	const struct frame_pattern *pattern = &facts->pattern;

	if (pattern->process != checker->process)
		measure_frame(checker, facts, entry);
	if (pattern->size == 0)
		return;
	checker->frame->locals = entry->address + pattern->offset;
	checker->frame->locals_size = pattern->size;
	if (pattern->bytes != NULL)
		byte_states_write(checker->states, checker->frame->locals,
		    pattern->bytes, pattern->size, pattern->is_exposed);
	else
		mark_large_frame(checker, facts, entry);
}

static void
set_bound(struct frame_checks *frame, unsigned slot, struct bound bound)
{
	frame->bounds[slot] = bound;
	frame->traits |= TRAIT_OF_SLOT(slot);
}

/* NULL if the caller knows of none. */
static const struct bound *
passed_bound(const struct checker *checker, const struct frame_checks *caller,
    const struct mt_flow *flow)
{
	unsigned slot = flow->from;

	if (flow->source == MT_FROM_SITE) {
		if (checker->stream->bounds[flow->index].site == flow->from)
			return &checker->stream->bounds[flow->index];
		slot = checker->sites.facts[flow->from].own_slot;
	} else if (flow->source != MT_FROM_ARGUMENT ||
	    slot >= MT_BOUND_ARGUMENTS) {
		return NULL;
	}
	return slot != NO_SLOT && (caller->traits & TRAIT_OF_SLOT(slot)) ?
	    &caller->bounds[slot] :
	    NULL;
}

/* A callback's arguments are not those of the call that led to it. */
static bool
is_direct(const struct checker *checker, const struct frame_checks *caller,
    uint32_t call)
{
	const struct site_facts *facts = &checker->sites.facts[call];

	return facts->callee == 0 && facts->direct_from == caller->site;
}

static void
pass_arguments(struct checker *checker, struct frame_checks *caller)
{
	uint32_t call = checker->frame->caller;
	const struct site_facts *facts = &checker->sites.facts[call];
	bool passes = is_direct(checker, caller, call);

	for (uint32_t i = 0; passes && i < facts->flow_count; i++) {
		const struct mt_flow *flow = &facts->flows[i];
		const struct bound *bound =
		    flow->use == MT_FLOW_ARGUMENT_BASE &&
			flow->index < MT_BOUND_ARGUMENTS ?
		    passed_bound(checker, caller, flow) :
		    NULL;

		if (bound != NULL)
			set_bound(checker->frame, flow->index, *bound);
	}
	if (facts->own_slot != NO_SLOT)
		caller->traits &= ~TRAIT_OF_SLOT(facts->own_slot);
	if (caller->values & checker->sites.values[call])
		values_enter(checker, caller, call, passes);
}

static void
forget_allocas(struct checker *checker, struct frame_checks *frame)
{
	byte_states_set(checker->states, frame->allocas,
	    frame->allocas_end - frame->allocas, 0);
	frame->allocas = frame->allocas_end = 0;
}

static void
mark_alloca(struct checker *checker, const struct mt_event *bound)
{
	struct frame_checks *frame = checker->frame;

	if (bound->size > MAX_FRAME || checker->stream->depth == 0 ||
	    !(checker->problems & PROBLEM_BIT(PROBLEM_UNINITIALISED)))
		return;
	if (frame->allocas_end - bound->address > MAX_FRAME)
		forget_allocas(checker, frame);
	frame->allocas = MIN(frame->allocas - 1, bound->address - 1) + 1;
	frame->allocas_end =
	    MAX(frame->allocas_end, bound->address + bound->size);
	byte_states_set(
	    checker->states, bound->address, bound->size, BYTE_UNSET);
}

/* A copy that is passed by value was made without events. */
void
frame_note_region(struct checker *checker, const struct mt_event *event)
{
	if (checker_site(checker, event->site)->family == MT_ALLOCA &&
	    checker->frame->allocas == 0 && event->size <= MAX_FRAME)
		byte_states_set(
		    checker->states, event->address, event->size, 0);
}

void
frames_grow(struct stream_checks *stream)
{
	stream->capacity = MAX(4, 2 * stream->capacity);
	stream->frames =
	    g_renew(struct frame_checks, stream->frames, stream->capacity);
}

void
frame_take_from_caller(struct checker *checker, const struct mt_event *entry)
{
	struct frame_checks *caller = checker->frame - 1;

	/* A variable-length array gives its stack back when its scope ends. */
	if (G_UNLIKELY(caller->allocas != 0) &&
	    entry->address > caller->allocas)
		forget_allocas(checker, caller);
	if (checker->stream->depth > 1 &&
	    ((caller->traits & checker->sites.traits[entry->caller]) ||
		(caller->values & checker->sites.values[entry->caller])))
		pass_arguments(checker, caller);
}

/* A function's own variables end with it, so only blocks are returned. */
static void
pass_result(struct checker *checker, const struct mt_event *event,
    struct frame_checks *caller, uint32_t call)
{
	unsigned from = checker->sites.facts[event->site].base_slot;
	unsigned to = checker->sites.facts[call].own_slot;

	if (from != NO_SLOT && to != NO_SLOT &&
	    (checker->frame->traits & TRAIT_OF_SLOT(from)) &&
	    checker_site(checker, checker->frame->bounds[from].site)->kind ==
		MT_ALLOC)
		set_bound(caller, to, checker->frame->bounds[from]);
}

void
frame_give_to_caller(struct checker *checker, const struct mt_event *leave)
{
	struct frame_checks *frame = checker->frame, *caller = frame - 1;

	if (G_UNLIKELY(frame->allocas != 0))
		forget_allocas(checker, frame);
	if (checker->stream->depth == 1 || leave->kind != MT_LEAVE ||
	    !is_direct(checker, caller, frame->caller))
		caller = NULL;
	if (caller != NULL)
		pass_result(checker, leave, caller, frame->caller);
	if (frame->values != 0)
		values_leave(checker, leave, caller, frame->caller);
}

void
frame_take_bound(struct checker *checker, const struct mt_event *event)
{
	struct bound bound = {event->address, event->size, event->site};
	unsigned slot = checker->sites.facts[event->site].own_slot;

	if (event->kind == MT_BOUND && event->code == MT_BOUND_OF_ALLOCA)
		mark_alloca(checker, event);
	if (slot != NO_SLOT)
		set_bound(checker->frame, slot, bound);
	else if (event->kind != MT_BOUND)
		return;
	else if (event->code <= MT_BOUND_OF_ACCESS)
		checker->stream->bounds[event->code] = bound;
	else if (event->code == MT_BOUND_OF_MALLOC)
		checker->stream->calls_malloc = true;
}
