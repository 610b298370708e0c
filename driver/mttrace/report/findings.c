#include "report/findings.h"

#include "base/message.h"
#include "input/sample.h"

#define LEAST_MISSES 1000
#define ACCESSES_PER_MISS 1000

/* About how many accesses of a long run each slow analysis is given. */
#define PART_ACCESSES 4e6

#define WHOLE_RUN (-1)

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
	bool takes_samples;
	/*
	 * Only a part of a long run is examined, and this is where it starts,
	 * as a percentage. A later part is more typical, but each pass must
	 * follow the objects up to it. It is 0 for an analysis that needs all
	 * the earlier events.
	 */
	int start;
} topics[] = {
    {"the cause of the crash", "history --crash", find_crashes, has_crash, ~0u,
	true, WHOLE_RUN},
    {"memory errors, leaks and races", "check", find_errors, NULL, MT_TRACE_MEM,
	false, 0},
    {"cache lines that threads share", "sharing", find_sharing, has_threads,
	MT_TRACE_MEM, true, 30},
    {"waits for locks", "locks", find_waits, has_threads, MT_TRACE_SYNC, false,
	WHOLE_RUN},
    {"the layout of structures", "layout", find_layouts, has_misses,
	MT_TRACE_MEM, false, 5},
    {"the use of the heap", "heap", find_heap_use, NULL, MT_TRACE_ALLOC, false,
	WHOLE_RUN},
};

static struct mt_moment
moment_at(const struct session *session, double percent)
{
	struct mt_moment moment;

	if (!mt_find_share(session->reader, percent / 100, &moment))
		fail("%s", mt_error(session->reader));
	return moment;
}

static void
run_on_part(struct cards *cards, const struct topic *topic,
    const struct report_analyses *analyses)
{
	struct session *session = analyses->session;
	double percent = 100 * PART_ACCESSES / (double)analyses->accesses;
	GArray *whole = session->window;

	session->window = window_within(whole, moment_at(session, topic->start),
	    moment_at(session, topic->start + percent));
	cards->share = percent / 100;
	topic->find(cards, analyses);
	cards->share = 1;
	g_array_unref(session->window);
	session->window = whole;
	cards_omit(cards, topic->command,
	    "Only %s%.2g%% of this long run was examined for %s. For all of it, run",
	    topic->start == 0 ? "the first " : "", percent, topic->subject);
}

static void
run_topic(struct cards *cards, const struct topic *topic,
    const struct report_analyses *analyses)
{
	const struct mt_program *program = analyses->session->program;
	bool is_slow = topic->start != WHOLE_RUN &&
	    (topic->start == 0 ? analyses->has_long_past : analyses->is_long);

	if (topic->applies != NULL && !topic->applies(analyses))
		return;
	if ((program->kinds & topic->kinds) == 0)
		cards_omit(cards, NULL,
		    "Not examined: %s. Rebuild with --mt-trace=+%s.",
		    topic->subject, trace_kind_names(topic->kinds));
	else if (!topic->takes_samples && program_sampled(program) < 1)
		cards_omit(cards, NULL,
		    "Not examined, because the trace is sampled: %s.",
		    topic->subject);
	else if (!is_slow)
		topic->find(cards, analyses);
	else if (!request_limits_time(analyses->session->request) &&
	    analyses->is_long)
		run_on_part(cards, topic, analyses);
	else
		cards_omit(cards, topic->command,
		    "Not examined, because the run is long: %s. For that, run",
		    topic->subject);
}

struct cards *
findings_run(const struct report_analyses *analyses)
{
	struct cards *cards = cards_new(analyses->session);

	for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
		run_topic(cards, &topics[i], analyses);
	return cards;
}
