#include "analysis/flow/totals.h"

#include <glib.h>

#include "state/instructions.h"

static void
add_processes(struct totals *totals, const struct mt_program *program)
{
	uint64_t start = UINT64_MAX, end = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		totals->threads += process->threads;
		totals->bytes += process->bytes;
		if (totals->killed == NULL && process->signal != 0)
			totals->killed = process;
		start = MIN(start, process->start_time);
		end = MAX(end, process->end_time);
	}
	totals->duration = end > start ? end - start : 0;
}

struct totals *
totals_new(const struct session *session, const uint64_t *tally)
{
	const struct mt_program *program = session->program;
	struct totals *totals = g_new0(struct totals, 1);

	totals->functions = groups_new(program, GROUP_BY_FUNCTION);
	totals->by_function =
	    g_new0(struct event_counts, totals->functions->count);
	for (size_t site = 1; site < program->site_count; site++) {
		enum mt_kind kind = program->sites[site]->kind;
		uint32_t function = totals->functions->of_site[site];

		if (kind == MT_ENTER &&
		    function_is_continuation(program->sites[site]->owner))
			continue;
		if (session->site_passes[site]) {
			totals->events.of[kind] += tally[site];
			totals->by_function[function].of[kind] += tally[site];
		}
	}
	totals->instructions = instructions_total(session, tally);
	totals->complete = session_is_complete(session);
	add_processes(totals, program);
	return totals;
}

void
totals_free(struct totals *totals)
{
	groups_free(totals->functions);
	g_free(totals->by_function);
	g_free(totals);
}

uint64_t
events_in(const struct event_counts *events)
{
	return events->of[MT_LOAD] + events->of[MT_STORE] +
	    events->of[MT_BRANCH] + events->of[MT_ENTER] +
	    events->of[MT_ALLOC] + events->of[MT_SELECT] + events->of[MT_OP];
}
