#include "analysis/check/check.h"

#include "analysis/check/dispatch/take_events.h"
#include "analysis/check/dispatch/take_steps.h"
#include "analysis/check/heap.h"
#include "analysis/check/threads/deadlocks.h"

/* Parts of this size are still in the cache when they are taken. */
#define PART_EVENTS (1 << 15)

static void
on_acquired(void *context, struct lock_thread *thread, struct hold *hold,
    const struct wait *wait)
{
	struct check *check = context;
	struct checker *checker = &check->checker;

	if (wait != NULL && !wait->has_limit && hold->count == 1 &&
	    (checker->problems & PROBLEM_BIT(PROBLEM_LOCK_ORDER)) &&
	    checker->span->passes[hold->at.site])
		lock_order_add(check->lock_order, checker, thread);
}

static void
stream_free(void *data)
{
	struct stream_checks *stream = data;

	if (stream == NULL)
		return;
	g_array_unref(stream->values);
	g_free(stream->frames);
	g_free(stream);
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	static const struct lock_listener listener = {.acquired = on_acquired};
	struct check *check = (struct check *)analysis;

	check_begin_memory(check, process->sees_inner_blocks);
	check->streams = g_ptr_array_new_with_free_func(stream_free);
	check->locks = lock_state_new(&listener, check);
	check->lock_order = lock_order_new();
	check->exit = (struct exit_state){
	    g_array_new(false, false, sizeof(struct reference)), check->locks,
	    false};
	check->first_finding = check->findings.all->len;
	check->checker.copy_count = 0;
	check->has_called_exit = check->has_resumed = false;
	check->has_first_thread_quit = false;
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
end_process(struct analysis *analysis, struct state *shared)
{
	struct check *check = (struct check *)analysis;
	struct state *state = check->checker.lagging_state;
	unsigned problems = check->checker.problems;

	if (state->process == shared->process && !check->is_cut_short &&
	    (check->checker.sites.common_kinds & MT_TRACE_SYNC)) {
		if (problems & PROBLEM_BIT(PROBLEM_DEADLOCK))
			deadlocks_find(check->locks, state, &check->findings);
		lock_order_report(check->lock_order, &check->findings);
		waits_list(check->locks, state, check->result.waits);
	}
	check->result.unsearched += !check->is_searched &&
	    (check->exit.has_main_returned || check->has_called_exit) &&
	    has_live_block(check->checker.heap);
	check->has_packed_heap |= check->checker.heap->is_packed;
	check_end_memory(check);
	g_ptr_array_unref(check->streams);
	lock_state_free(check->locks);
	lock_order_free(check->lock_order);
	g_array_unref(check->exit.references);
}

static void *
new_part(const struct analysis *analysis)
{
	return packer_new(
	    &((struct check *)analysis)->packer_memory, analysis->events);
}

/* It picks nothing, since merge() takes all the events from the part. */
static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	(void)picks;
	packer_add(part, span);
}

static void
merge(struct analysis *analysis, void *part)
{
	struct check *check = (struct check *)analysis;
	struct packer *packer = part;

	for (const struct packed_span *span = packer->first;
	    span != NULL && !check->is_cut_short; span = span->next)
		take_steps(check, span);
	packer_empty(packer);
}

static void
end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	packer_free(part);
}

static unsigned
events_for(unsigned problems)
{
	unsigned events = MT_WANT(MT_EXTERNAL) | MT_WANT(MT_SYNC) |
	    MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL) | MT_WANT(MT_BOUND);

	if (problems & (PROBLEMS_OF_MEMORY | PROBLEM_BIT(PROBLEM_RACE)))
		events |= MT_WANT_ACCESSES;
	if (problems & PROBLEM_BIT(PROBLEM_LOCK_ORDER))
		events |= MT_WANT(MT_STORE);
	if (problems & PROBLEM_BIT(PROBLEM_UNINITIALISED))
		events |= EDGE_KINDS;
	if (problems & PROBLEM_BIT(PROBLEM_LEAK))
		events |= MT_WANT(MT_REFERENCE);
	return events;
}

struct check *
check_new(const struct session *session, unsigned problems)
{
	static const struct analysis_methods methods = {.scan = scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part,
	    .begin_process = begin_process,
	    .end_process = end_process};
	struct check *check = g_new0(struct check, 1);
	struct state *state = state_new(session->program, STATE_OBJECTS);

	check->analysis = (struct analysis){.methods = &methods,
	    .events = events_for(problems) | state_wanted(state) | MT_WANT_IDS,
	    .needs_past = true,
	    .part_events = PART_EVENTS};
	check->checker.lagging_state = state;
	check->session = session;
	check->checker.findings = &check->findings;
	check->checker.problems = problems;
	site_table_init(&check->checker.sites, session->program,
	    site_capacity(session->program));
	packer_memory_init(&check->packer_memory);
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
	packer_memory_clear(&check->packer_memory);
	findings_clear(&check->findings);
	g_array_unref(check->result.waits);
	state_free(check->checker.lagging_state);
	g_free(check);
}

void
check_omit_ids(struct check *check)
{
	check->analysis.events &= ~MT_WANT_IDS;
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
