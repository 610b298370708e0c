#include "report/findings.h"

#include "input/sample.h"

#define MILLION UINT64_C(1000000)
#define LEAST_MISSES 1000
#define ACCESSES_PER_MISS 1000

static bool
has_crash(const struct report_analyses *analyses)
{
	return analyses->totals->killed != NULL;
}

static bool
has_threads(const struct report_analyses *analyses)
{
	return analyses->totals->threads > 1;
}

/* A layout does not matter where nearly every access hits. */
static bool
has_misses(const struct report_analyses *analyses)
{
	struct miss_counts total = misses_total(analyses->misses);
	uint64_t misses = miss_count(&total, CACHE_L1);

	return misses >= LEAST_MISSES &&
	    misses * ACCESSES_PER_MISS >=
	    accesses_in(&analyses->totals->events);
}

static const struct topic {
	const char *subject, *command;
	finder *find;
	bool (*applies)(const struct report_analyses *);
	unsigned kinds; /* It needs one of these. */
	bool needs_every_event;
	uint64_t max_accesses; /* Past this, it would take several seconds. */
} topics[] = {
    {"the cause of the crash", "history --crash", find_crashes, has_crash, ~0u,
	false, UINT64_MAX},
    {"cache lines that threads share", "sharing", find_sharing, has_threads,
	MT_TRACE_MEM, false, 100 * MILLION},
    {"the layout of structures", "layout", find_layouts, has_misses,
	MT_TRACE_MEM, true, 20 * MILLION},
};

static void
run_topic(struct cards *cards, const struct topic *topic,
    const struct report_analyses *analyses, bool is_thorough)
{
	const struct mt_program *program = analyses->session->program;

	if (topic->applies != NULL && !topic->applies(analyses))
		return;
	if ((program->kinds & topic->kinds) == 0)
		cards_omit(cards, NULL,
		    "Not examined: %s. Rebuild with --mt-trace=+%s.",
		    topic->subject, trace_kind_names(topic->kinds));
	else if (topic->needs_every_event && program_sampled(program) < 1)
		cards_omit(cards, NULL,
		    "Not examined, because the trace is sampled: %s.",
		    topic->subject);
	else if (!is_thorough &&
	    accesses_in(&analyses->totals->events) > topic->max_accesses)
		cards_omit(cards, topic->command,
		    "Not examined, because the run is long: %s. Give report "
		    "--thorough, or run",
		    topic->subject);
	else
		topic->find(cards, analyses);
}

struct cards *
findings_run(const struct report_analyses *analyses, bool is_thorough)
{
	struct cards *cards = cards_new(analyses->session);

	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
		run_topic(cards, &topics[i], analyses, is_thorough);
	return cards;
}
