#include "debug/engine/opening.h"

#include "debug/engine/locations.h"
#include "debug/symbols/error.h"

static bool
has_state(const struct mt_process *process)
{
	return mt_state_of(process).unit_count != 0;
}

static const struct mt_process *
choose_process(const struct session *session)
{
	const struct mt_process *best = NULL;
	struct mt_moment from, to;
	int best_score = -1;

	session_bounds(session, &from, &to);
	for (size_t i = 0; i < session->program->process_count; i++) {
		const struct mt_process *process =
		    session->program->processes[i];
		int score = 4 * (i >= from.process && i <= to.process) +
		    2 * has_state(process) + (process->signal != 0);

		if (score > best_score) {
			best = process;
			best_score = score;
		}
	}
	return best;
}

static bool
is_statement(void *unused, struct segment *segment, uint32_t index)
{
	(void)unused;
	return segment->steps[index].kind == MT_STATEMENT;
}

static bool
has_statements(void *unused, const struct overview *overview)
{
	(void)unused;
	return overview->statement_count != 0;
}

/* The exits at the end of a run would leave no frame to look at. */
static bool
can_be_last(void *unused, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	(void)unused;
	return step->kind == MT_SIGNAL ||
	    (!step_closes(step) && !step_opens(step) && step->site != 0 &&
		segment_frame(segment, step->frame)->depth != 0);
}

static bool
find_ends(struct debugger *debugger)
{
	struct timeline *timeline = debugger->timeline;
	struct search search = {
	    FORWARDS, 0, UINT64_MAX, has_statements, is_statement, NULL};
	struct occurrence first, last;
	struct mt_moment from, to;

	session_bounds(debugger->session, &from, &to);
	if (from.process == debugger->process->index &&
	    debugger->session->request->window != NULL &&
	    !timeline_find(timeline, &from, &search.from))
		return false;
	if (to.process == debugger->process->index)
		timeline_find(timeline, &to, &search.to);
	if (!timeline_search(timeline, &search, &first))
		return false;
	search = (struct search){
	    BACKWARDS, first.time, search.to, NULL, can_be_last, NULL};
	if (!timeline_search(timeline, &search, &last))
		return false;
	debugger->has_crash = last.step.kind == MT_SIGNAL;
	debugger->start = (struct instant){first.time, false};
	debugger->end = (struct instant){last.time, true};
	return true;
}

static bool
may_reach(void *sites, const struct overview *overview)
{
	return overview_runs(overview, sites);
}

static bool
reaches(void *sites, struct segment *segment, uint32_t index)
{
	return segment->steps[index].kind == MT_STATEMENT &&
	    location_has(sites, segment->steps[index].site);
}

void
debugger_go_to_main(struct debugger *debugger)
{
	g_autoptr(GArray) sites = location_find(debugger, "main", NULL);
	struct occurrence found;

	if (sites != NULL && debugger->process->complete &&
	    timeline_search(debugger->timeline,
		&(struct search){FORWARDS, debugger->start.time,
		    debugger->end.time, may_reach, reaches, sites},
		&found))
		debugger_move_to(debugger, (struct instant){found.time, false});
}

struct debugger *
debugger_open(
    struct session *session, const struct mt_process *process, GError **error)
{
	if (process == NULL)
		process = choose_process(session);
	if (!has_state(process)) {
		debug_set_error(error,
		    "%s: it has no variables and no statements; rebuild the "
		    "program with --mt-trace=+state, and record it again",
		    process->path);
		return NULL;
	}
	struct debugger *debugger = g_new(struct debugger, 1);

	*debugger = (struct debugger){.session = session,
	    .process = process,
	    .symbols = symbols_new(mt_state_of(process)),
	    .frames = g_array_new(false, false, sizeof(struct source_frame)),
	    .breakpoints = g_ptr_array_new(),
	    .history = g_array_new(false, false, sizeof(struct value))};
	symbols_add_sites(debugger->symbols, session->program);
	debugger->timeline =
	    timeline_new(session->reader, process, debugger->symbols);
	if (!find_ends(debugger)) {
		debug_set_error(error,
		    "%s: no code built with --mt-trace=+state ran in %s",
		    process->path,
		    session->request->window != NULL ? "this window; widen it" :
						       "what was recorded");
		debugger_close(debugger);
		return NULL;
	}
	debugger_move_to(
	    debugger, debugger->has_crash ? debugger->end : debugger->start);
	if (!debugger->has_crash && session->request->window == NULL)
		debugger_go_to_main(debugger);
	debugger->is_unstarted = !debugger->has_crash;
	timeline_read_ahead(debugger->timeline, session->request->jobs,
	    debugger->has_crash ? BACKWARDS : FORWARDS);
	return debugger;
}

void
debugger_close(struct debugger *debugger)
{
	g_ptr_array_unref(debugger->breakpoints);
	g_array_unref(debugger->frames);
	g_array_unref(debugger->history);
	g_free(debugger->is_skipped);
	timeline_free(debugger->timeline);
	symbols_free(debugger->symbols);
	g_free(debugger);
}
