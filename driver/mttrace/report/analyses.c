#include "report/analyses.h"

struct report_analyses *
report_analyses_run(struct session *session)
{
	const struct mt_program *program = session->program;
	struct report_analyses *analyses = g_new(struct report_analyses, 1);

	analyses->session = session;
	cache_geometry_of_host(analyses->geometry);
	analyses->misses =
	    misses_new(program, analyses->geometry, MISS_BY_FIELD);
	analyses->reuse = reuse_new(analyses->geometry[CACHE_L1].line);
	analyses->heat = heat_new(program);
	analyses->flame = flame_new(program, flame_unit(program), true);
	analyses_run(session,
	    (struct analysis *[]){misses_analysis(analyses->misses),
		reuse_analysis(analyses->reuse), heat_analysis(analyses->heat),
		flame_analysis(analyses->flame), NULL});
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
