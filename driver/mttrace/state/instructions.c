#include "state/instructions.h"

static bool
is_countable(const struct mt_function *function)
{
	return function->cost_count != 0 &&
	    (function->kinds & (MT_TRACE_BRANCH | MT_TRACE_COUNTS)) != 0;
}

bool
instructions_are_known(const struct mt_program *program)
{
	for (size_t n = 0; n < program->function_count; n++)
		if (is_countable(program->functions[n]))
			return true;
	return false;
}

/* Without `call`, the entry block is known only by the edges that leave it. */
static uint64_t *
block_runs(const struct mt_function *function, const uint64_t *tally)
{
	uint64_t *runs = g_new0(uint64_t, function->block_count);
	bool has_entries = function->kinds & (MT_TRACE_CALL | MT_TRACE_COUNTS);

	runs[0] = has_entries ? tally[function->site] : 0;
	for (size_t n = 0; n < function->edge_count; n++) {
		const struct mt_edge *edge = &function->edges[n];

		runs[edge->to - function->blocks] += tally[edge->site];
		if (!has_entries && edge->from == function->blocks)
			runs[0] += tally[edge->site];
	}
	return runs;
}

void
instructions_visit(const struct session *session, const uint64_t *tally,
    void (*visit)(void *context, const struct mt_position *, uint64_t count),
    void *context)
{
	for (size_t i = 0; i < session->program->function_count; i++) {
		const struct mt_function *function =
		    session->program->functions[i];
		g_autofree uint64_t *runs =
		    is_countable(function) ? block_runs(function, tally) : NULL;

		for (size_t n = 0; runs != NULL && n < function->cost_count;
		    n++) {
			const struct mt_cost *cost = &function->costs[n];
			uint64_t count = runs[cost->block - function->blocks] *
			    cost->instructions;

			if (count != 0 &&
			    position_passes(session->request, cost->position))
				visit(context, cost->position, count);
		}
	}
}

static void
add_to_total(void *total, const struct mt_position *position, uint64_t count)
{
	(void)position;
	*(uint64_t *)total += count;
}

uint64_t
instructions_total(const struct session *session, const uint64_t *tally)
{
	uint64_t total = 0;

	instructions_visit(session, tally, add_to_total, &total);
	return total;
}
