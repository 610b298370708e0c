#include "report/analyses.h"

static void
read_events(struct survey *survey, struct session *session)
{
	unsigned wanted = misses_wanted(survey->misses) | HEAT_WANTS;
	struct span span;

	session_start(session, wanted | FLAME_WANTS);
	while (session_next(session, &span)) {
		misses_add(survey->misses, &span);
		reuse_add(survey->reuse, &span);
		heat_add(survey->heat, &span);
		flame_add(survey->flame, &span);
	}
	misses_finish(survey->misses);
}

struct survey *
survey_take(struct session *session)
{
	const struct mt_program *program = session->program;
	struct survey *survey = g_new(struct survey, 1);

	survey->session = session;
	cache_geometry_of_host(survey->geometry);
	survey->misses = misses_new(session, survey->geometry, MISS_BY_FIELD);
	survey->reuse = reuse_new(survey->geometry[CACHE_L1].line);
	survey->heat = heat_new(program);
	survey->flame = flame_new(program);
	read_events(survey, session);
	survey->tally = session_tally(session);
	survey->totals = totals_new(session, survey->tally);
	return survey;
}

void
survey_free(struct survey *survey)
{
	misses_free(survey->misses);
	reuse_free(survey->reuse);
	heat_free(survey->heat);
	flame_free(survey->flame);
	totals_free(survey->totals);
	g_free(survey->tally);
	g_free(survey);
}
