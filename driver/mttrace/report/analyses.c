#include "report/analyses.h"

#include <string.h>

/* A picture gains nothing from more accesses than this. */
#define MAX_SAMPLES (UINT64_C(2) << 20)

/* Past these, each slow analysis would take more than a second or two. */
#define LONG_ACCESSES 20000000
#define LONG_BYTES (10 << 20)

/* In a long run, reuse distances are found for one line in so many. */
#define LONG_LINE_PERIOD 8
#define MIN_SAMPLED_FOOTPRINT (32 << 10)

static void
measure_length(struct report_analyses *all)
{
	const struct session *session = all->session;
	const struct request *request = session->request;

	for (size_t site = 1; site < session->program->site_count; site++)
		if (MT_WANT(session->program->sites[site]->kind) &
		    MT_WANT_ACCESSES)
			all->accesses += all->tally[site];
	all->is_long = all->accesses > LONG_ACCESSES;
	all->has_long_past = all->is_long ||
	    ((request_limits_time(request) || request->thread != 0) &&
		all->totals->bytes > LONG_BYTES);
}

/*
 * Before a window, locks need every event that their pass reads, so they then
 * get a pass of their own.
 */
static void
make_passes(struct report_analyses *all)
{
	struct session *session = all->session;
	bool has_threads = all->totals->threads > 1;
	bool has_window = session->request->window != NULL;

	analyses_run(session,
	    (struct analysis *[]){misses_analysis(all->misses),
		reuse_analysis(all->reuse), heat_analysis(all->heat),
		flame_analysis(all->flame), heap_analysis(all->heap),
		has_threads && !has_window ? &all->locks->analysis : NULL,
		NULL});
	if (has_threads && has_window)
		analysis_run(session, &all->locks->analysis);
	lock_times_sort(all->locks);
}

/* A run that touches few lines leaves too small a sample of them. */
static void
mend_small_sample(struct report_analyses *all)
{
	if (all->line_period == 1 ||
	    reuse_footprint(all->reuse) >= MIN_SAMPLED_FOOTPRINT)
		return;
	reuse_free(all->reuse);
	all->reuse = reuse_new(all->geometry[CACHE_L1].line);
	all->line_period = 1;
	analysis_run(all->session, reuse_analysis(all->reuse));
}

struct report_analyses *
report_analyses_run(struct session *session,
    const struct cache_geometry geometry[CACHE_LEVELS], bool is_thorough)
{
	const struct mt_program *program = session->program;
	struct report_analyses *all = g_new0(struct report_analyses, 1);

	all->session = session;
	memcpy(all->geometry, geometry, sizeof(all->geometry));
	all->tally = session_tally(session);
	all->totals = totals_new(session, all->tally);
	if (!is_thorough)
		measure_length(all);
	all->period = 1 + accesses_in(&all->totals->events) / MAX_SAMPLES;
	all->misses = misses_new(
	    program, geometry, MISS_BY_FIELD | MISS_BY_LINE | MISS_IN_OWN_CODE);
	all->reuse = reuse_new(geometry[CACHE_L1].line);
	all->line_period = all->is_long ? LONG_LINE_PERIOD : 1;
	reuse_sample(all->reuse, all->line_period);
	all->heat = heat_new(program, all->period);
	all->flame = flame_new(program, flame_unit(program), true);
	if (flame_unit(program) == FLAME_ACCESSES && all->period > 1)
		flame_sample(all->flame, all->period);
	all->heap = heap_profile_new(program);
	if (all->is_long)
		heap_ignore_accesses(all->heap);
	all->locks = lock_times_new(session);
	make_passes(all);
	mend_small_sample(all);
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
	heap_profile_free(all->heap);
	lock_times_free(all->locks);
	totals_free(all->totals);
	g_free(all->tally);
	g_free(all);
}
