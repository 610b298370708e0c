/* Turns two accesses that race into a finding. */
#include "analysis/check/heap.h"
#include "analysis/check/threads/races.h"

/* A thread's stack and thread-local variables are so near to its handle. */
#define OWN_MEMORY (UINT64_C(256) << 10)

#define HANDLE_SIZE 4096

static struct snapshot
snapshot_of_past(const struct meeting *meeting, const struct past_access *past)
{
	struct state *state = checker_state(meeting->races->checker);
	struct context_tree *contexts = state->stacks->contexts;
	const struct mt_site *site = state->program->sites[past->site];
	struct event_ref ref = {.site = past->site,
	    .thread = happens_before_thread(
		meeting->races->order, past->slot, past->epoch)};

	if (!(past->flags & ACCESS_CALLER))
		ref.path = contexts->nodes->pdata[past->path];
	else if (past->path != 0 && site->owner != NULL)
		ref.path =
		    context_child(contexts, context_child(contexts, NULL, 0, 0),
			site->owner->site, past->path);
	return snapshot_of_ref(state, &ref,
	    (struct mt_event){.address = meeting->word * RACE_WORD +
		    __builtin_ctz(past->bytes),
		.size = __builtin_popcount(past->bytes),
		.kind = past->flags & ACCESS_WRITES ? MT_STORE : MT_LOAD,
		.flags = past->flags & ACCESS_ATOMIC ? MT_ATOMIC : 0});
}

/* The C library gives a new thread the stack of one that has ended. */
static bool
is_inherited_stack(const struct meeting *meeting, const struct snapshot *other)
{
	const struct ordered_thread *thread = meeting->races->thread;
	const struct stack *stack =
	    checker_state(meeting->races->checker)->stack;
	uint64_t address = meeting->word * RACE_WORD;
	uint64_t frame =
	    stack->depth != 0 ? stack->frames[stack->depth - 1].address : 0;
	uint64_t low =
	    (frame != 0 ? MIN(frame, thread->handle) : thread->handle) -
	    OWN_MEMORY;
	const struct ordered_thread *earlier =
	    meeting->races->order->threads->pdata[other->thread];

	return thread->handle != 0 && other->thread < thread->number &&
	    address >= low && address < thread->handle + HANDLE_SIZE &&
	    earlier != NULL &&
	    earlier->handle - low < thread->handle - low + OWN_MEMORY;
}

static struct finding *
add_finding(const struct meeting *meeting, const struct snapshot *other)
{
	struct checker *checker = meeting->races->checker;
	struct finding model = {
	    .problem = PROBLEM_RACE, .cause = CAUSE_UNORDERED};
	const void *lines[] = {NULL, line_key(snapshot_own_position(other))};

	checker_snapshot(checker, &model.at, meeting->event);
	lines[0] = line_key(snapshot_own_position(&model.at));
	if (model.at.event.kind == MT_SYNC) {
		model.at.event.kind =
		    meeting->now.flags & ACCESS_WRITES ? MT_STORE : MT_LOAD;
		model.at.event.flags = MT_ATOMIC;
		model.at.event.size = other->event.size;
	}
	snapshot_name(&model.at, checker_state(checker));
	checker_name(checker, &model, other->event.address, other->event.size);
	if (model.at.field != NULL && model.at.event.size <= RACE_WORD)
		model.field = model.at.field;
	struct finding *finding = findings_add(checker->findings,
	    model.object != NULL ?
		(struct finding_key){
		    PROBLEM_RACE, {object_key(model.object), model.field}} :
		(struct finding_key){PROBLEM_RACE,
		    {NULL, MIN(lines[0], lines[1]), MAX(lines[0], lines[1])}},
	    &model);

	if (finding->count == 1) {
		finding_relate(finding, RELATED_ACCESS, other);
		finding_relate_block(checker, finding,
		    heap_block_of(checker, other->event.address));
	}
	return finding;
}

/*
 * The other access may have come after a wait in untraced code, and so be later
 * than it seems. This thread's next untraced call may be what ended that wait.
 */
static void
hold_in_doubt(struct ordered_thread *thread, struct finding *finding)
{
	if (thread->doubts == NULL)
		thread->doubts = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(thread->doubts, finding,
	    GSIZE_TO_POINTER(
		GPOINTER_TO_SIZE(g_hash_table_lookup(thread->doubts, finding)) +
		1));
}

void
race_report(const struct meeting *meeting, const struct past_access *past)
{
	struct races *races = meeting->races;
	struct checker *checker = races->checker;
	void *pair =
	    (void *)((uint64_t)past->site << 32 | meeting->event->site);
	struct finding *finding = g_hash_table_lookup(races->pairs, pair);

	if (!checker->span->passes[meeting->event->site] ||
	    (meeting->event->flags & MT_UNCERTAIN) ||
	    !(checker->sites.common_kinds & MT_TRACE_SYNC) ||
	    (*byte_states_at(checker->states, meeting->word * RACE_WORD) &
		BYTE_FREED))
		return;
	if (finding != NULL && finding->count != 0) {
		finding->count++;
	} else {
		struct snapshot other = snapshot_of_past(meeting, past);

		if (is_inherited_stack(meeting, &other))
			return;
		finding = add_finding(meeting, &other);
		g_hash_table_insert(races->pairs, pair, finding);
	}
	if (past->flags & ACCESS_UNORDERED)
		hold_in_doubt(races->thread, finding);
}
