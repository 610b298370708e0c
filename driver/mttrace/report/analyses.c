#include "report/analyses.h"

static void
read_events(struct report_analyses *analyses, struct session *session)
{
	unsigned wanted = misses_wanted(analyses->misses) | HEAT_WANTS;
	struct span span;

	session_start(session, wanted | FLAME_WANTS);
	while (session_next(session, &span)) {
		misses_add(analyses->misses, &span);
		reuse_add(analyses->reuse, &span);
		heat_add(analyses->heat, &span);
		flame_add(analyses->flame, &span);
	}
	misses_finish(analyses->misses);
}

struct report_analyses *
report_analyses_run(struct session *session)
{
	const struct mt_program *program = session->program;
	struct report_analyses *analyses = g_new(struct report_analyses, 1);

	analyses->session = session;
	cache_geometry_of_host(analyses->geometry);
	analyses->misses =
	    misses_new(session, analyses->geometry, MISS_BY_FIELD);
	analyses->reuse = reuse_new(analyses->geometry[CACHE_L1].line);
	analyses->heat = heat_new(program);
	analyses->flame = flame_new(program);
	read_events(analyses, session);
	analyses->tally = session_tally(session);
	analyses->totals = totals_new(session, analyses->tally);
	return analyses;
}

void
report_analyses_free(struct report_analyses *analyses)
{
	misses_free(analyses->misses);
	reuse_free(analyses->reuse);
	heat_free(analyses->heat);
	flame_free(analyses->flame);
	totals_free(analyses->totals);
	g_free(analyses->tally);
	g_free(analyses);
}
