#include "report/analyses.h"

#include <string.h>

/* A picture gains nothing from more accesses than this. */
#define MAX_SAMPLES (UINT64_C(2) << 20)

struct report_analyses *
report_analyses_run(
    struct session *session, const struct cache_geometry geometry[CACHE_LEVELS])
{
	const struct mt_program *program = session->program;
	struct report_analyses *all = g_new(struct report_analyses, 1);

	all->session = session;
	memcpy(all->geometry, geometry, sizeof(all->geometry));
	all->tally = session_tally(session);
	all->totals = totals_new(session, all->tally);
	all->period = 1 + accesses_in(&all->totals->events) / MAX_SAMPLES;
	all->misses = misses_new(
	    program, geometry, MISS_BY_FIELD | MISS_BY_LINE | MISS_IN_OWN_CODE);
	all->reuse = reuse_new(geometry[CACHE_L1].line);
	all->heat = heat_new(program, all->period);
	all->flame = flame_new(program, flame_unit(program), true);
	if (flame_unit(program) == FLAME_ACCESSES && all->period > 1)
		flame_sample(all->flame, all->period);
	analyses_run(session,
	    (struct analysis *[]){misses_analysis(all->misses),
		reuse_analysis(all->reuse), heat_analysis(all->heat),
		flame_analysis(all->flame), NULL});
	all->line_misses =
	    misses_rows(all->misses, MISS_BY_LINE | MISS_IN_OWN_CODE);
	return all;
}

void
report_analyses_free(struct report_analyses *all)
{
	g_array_unref(all->line_misses);
	misses_free(all->misses);
	reuse_free(all->reuse);
	heat_free(all->heat);
	flame_free(all->flame);
	totals_free(all->totals);
	g_free(all->tally);
	g_free(all);
}
