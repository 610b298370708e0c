#include "analysis/check/checker.h"

#include "state/extent.h"

/* After so many faults at a site, the rest are counted with the last. */
#define MAX_DIAGNOSES 32

/* An allocator's own calls are seldom nested more deeply than this. */
#define ALLOCATOR_DEPTH 24

/* Multiplying by this spreads a key over the high bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static struct context *
context_of_call(struct checker *checker, struct context *parent,
    const struct frame_checks *frame)
{
	uint64_t key =
	    (uintptr_t)parent ^ (uint64_t)frame->caller << 32 ^ frame->site;
	struct recent_call *call =
	    &checker
		 ->recent_calls[key * GOLDEN_RATIO >> (64 - RECENT_CALL_BITS)];

	if (call->parent != parent || call->site != frame->site ||
	    call->caller != frame->caller || call->child == NULL)
		*call = (struct recent_call){parent, frame->site, frame->caller,
		    context_child(checker->lagging_state->stacks->contexts,
			parent, frame->site, frame->caller)};
	return call->child;
}

const struct context *
checker_context(struct checker *checker)
{
	struct frame_checks *frame = checker->frame;

	while (frame->context == NULL && frame != checker->stream->frames)
		frame--;
	for (; frame != checker->frame; frame++)
		frame[1].context =
		    context_of_call(checker, frame->context, &frame[1]);
	return frame->context;
}

void
checker_catch_up(struct checker *checker)
{
	const struct stream_checks *stream = checker->stream;
	struct state *state = checker->lagging_state;

	while (state->stack->depth < stream->depth)
		state_before(
		    state, stream->frames[state->stack->depth + 1].entry);
}

void
checker_snapshot(struct checker *checker, struct snapshot *snapshot,
    const struct mt_event *event)
{
	struct state *state = checker_state(checker);

	if (event != &checker->unpacked.event) {
		snapshot_take(snapshot, state, checker->span->batch, event);
		return;
	}
	struct event_ref ref = checker_ref(checker, event);

	*snapshot = snapshot_of_ref(state, &ref, *event);
	snapshot->moment = checker->unpacked.span_start;
	snapshot->moment.id = ref.id;
	snapshot->stream = checker->span->batch->stream;
	if (is_access(event))
		snapshot->local = local_serial(state, event->address);
}

bool
checker_begin_finding(struct checker *checker, const struct mt_event *event,
    enum problem problem, enum cause cause, struct finding *model)
{
	struct site_facts *facts = &checker->sites.facts[event->site];
	struct finding *last = facts->finding;

	if (!(checker->problems & PROBLEM_BIT(problem)) ||
	    !checker->span->passes[event->site] ||
	    (event->flags & (MT_UNCERTAIN | MT_FAULTED)) == MT_UNCERTAIN)
		return false;
	/* One loop that overruns goes on through whatever follows. */
	if (last != NULL && last->count != 0 &&
	    ((facts->finding_frame == checker->frame->serial &&
		 last->problem == PROBLEM_OVERRUN) ||
		(facts->diagnoses == MAX_DIAGNOSES &&
		    last->problem == problem))) {
		last->count++;
		return false;
	}
	facts->diagnoses += facts->diagnoses < MAX_DIAGNOSES;
	*model = (struct finding){.problem = problem, .cause = cause};
	checker_snapshot(checker, &model->at, event);
	model->position = snapshot_own_position(&model->at);
	return true;
}

struct finding *
checker_add_finding(struct checker *checker, struct finding_key key,
    const struct finding *model)
{
	struct site_facts *facts = &checker->sites.facts[model->at.event.site];

	key.problem = model->problem;
	facts->finding = findings_add(checker->findings, key, model);
	facts->finding_frame = checker->frame->serial;
	return facts->finding->count == 1 ? facts->finding : NULL;
}

void
checker_name(struct checker *checker, struct finding *model, uint64_t address,
    uint64_t size)
{
	struct object_map *objects = checker_objects(checker);
	struct mt_event access = model->at.event;
	struct place place;

	access.address = address;
	object_map_find_access(objects, &access, &place);
	if (place.object->kind == OBJECT_UNKNOWN)
		return;
	model->object = place.object;
	model->field = object_map_field(
	    objects, &place, MIN(MAX(size, 1), place.size - place.offset), 0);
}

bool
checker_is_in_allocator(
    const struct checker *checker, const struct mt_event *event)
{
	if (g_hash_table_size(checker->sites.allocators) == 0)
		return false;
	if (site_is_in_allocator(&checker->sites, event->site))
		return true;
	for (size_t n = 0; n < MIN(checker->stream->depth, ALLOCATOR_DEPTH);
	    n++) {
		const struct frame_checks *frame = checker->frame - n;

		if (site_is_in_allocator(&checker->sites, frame->site) ||
		    site_is_in_allocator(&checker->sites, frame->caller))
			return true;
	}
	return false;
}
