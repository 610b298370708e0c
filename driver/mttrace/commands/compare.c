/* mttrace compare: what did a change cost or save? */
#include <math.h>

#include "base/message.h"
#include "cli/argument.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "input/run_pair.h"
#include "output/answer.h"
#include "output/costs/change_table.h"

#define EXIT_GREW 1

static struct {
	const char *by, *measure, *fail_above, *geometries[CACHE_LEVELS];
} given;

static const struct command_option options[] = {
    {"by", "LIST", "line (default), function, object, field, caller or stack",
	&given.by},
    {"measure", "NAME",
	"instructions (default), accesses, branches, allocations, l1_misses "
	"or llc_misses",
	&given.measure},
    {"fail-above", "PERCENT", "exit with 1 if the measure grew by more",
	&given.fail_above},
    CACHE_OPTIONS(given.geometries), {0}};

struct choice {
	unsigned keys;
	enum measure measure;
	double limit; /* In percent. */
	struct cache_geometry geometry[CACHE_LEVELS];
};

static double
percent_limit(const char *text)
{
	char *end;
	double percent = g_ascii_strtod(text, &end);

	if (end == text || end[*end == '%'] != '\0' || !isfinite(percent) ||
	    percent < 0)
		fail("--fail-above=%s: expected a percentage, such as 2 or 0.5",
		    text);
	return percent;
}

static struct choice
choice_from_options(const struct request *request)
{
	struct choice choice = {.keys = MISS_BY_LINE, .limit = INFINITY};

	if (given.by != NULL)
		choice.keys = argument_miss_keys(given.by);
	if (request->format == FORMAT_TEXT && choice.keys & MISS_BY_CODE)
		choice.keys |= MISS_IN_OWN_CODE;
	if (given.measure != NULL)
		choice.measure =
		    argument_word("measure", given.measure, measure_names);
	if (given.fail_above != NULL)
		choice.limit = percent_limit(given.fail_above);
	argument_caches(given.geometries, choice.geometry);
	return choice;
}

static void
check_recorded(const struct run_pair *pair, enum measure measure)
{
	static const unsigned needs[MEASURE_COUNT] = {MT_TRACE_BRANCH,
	    MT_TRACE_MEM, MT_TRACE_BRANCH, MT_TRACE_ALLOC, MT_TRACE_MEM,
	    MT_TRACE_MEM};

	for (int run = 0; run < RUN_COUNT; run++)
		if ((measures_recorded(pair->sessions[run]->program) >>
			    measure &
			1) == 0)
			fail("%s does not count %s; rebuild with this mtcc and "
			     "--mt-trace=+%s, or choose another --measure",
			    pair->names[run], measure_names[measure],
			    trace_kind_names(needs[measure]));
}

/* The chosen measure, unless the rows or the traces do not have it. */
static enum measure
measure_for_rows(const struct choice *choice, unsigned recorded)
{
	unsigned usable = recorded & measures_by(choice->keys);
	enum measure measure = MEASURE_L1_MISSES;

	if (usable >> choice->measure & 1)
		return choice->measure;
	if (usable != 0 && (usable >> measure & 1) == 0)
		measure = __builtin_ctz(usable);
	if (given.measure != NULL)
		notice(
		    "--by=%s cannot divide up %s, so the rows are in order of %s",
		    given.by, given.measure, measure_names[measure]);
	return measure;
}

static size_t
count_changed(const GPtrArray *changes, enum measure measure)
{
	size_t count = 0;

	while (count < changes->len &&
	    growth_of(
		((struct change *)changes->pdata[count])->costs, measure) != 0)
		count++;
	return count;
}

/* Text leaves out the rows that did not change. */
static void
print_answer(const struct request *request, const struct change_view *view,
    const GPtrArray *changes)
{
	bool is_text = request->format == FORMAT_TEXT;
	const char *name = measure_names[view->measure];
	g_autofree char *heading = g_strdup_printf("Changes in %s:", name);
	struct table *totals =
	    (is_text ? change_summary_table : change_fact_table)(view);
	struct table *rows = change_row_table(view, changes,
	    is_text ? count_changed(changes, view->measure) : changes->len);
	struct answer *answer = answer_begin(request);

	if (is_text)
		answer_whole_table(answer, "totals", NULL, totals);
	else
		answer_facts(answer, totals);
	answer_table(answer, "rows", heading, rows);
	if (table_rows(rows) == 0 && changes->len != 0)
		answer_note(answer, "No row changed in %s.", name);
	answer_end(answer);
	table_free(totals);
	table_free(rows);
}

/* A run that was cut short looks cheaper than it was, so it cannot pass. */
static int
judge(const struct choice *choice, const struct change_view *view,
    bool is_complete)
{
	double percent = 100 * growth_share(view->totals, choice->measure);
	const char *name = measure_names[choice->measure];

	if (percent > choice->limit) {
		notice("%s grew from %ju to %ju, which is more than %g%%", name,
		    (uintmax_t)view->totals[RUN_BEFORE].of[choice->measure],
		    (uintmax_t)view->totals[RUN_AFTER].of[choice->measure],
		    choice->limit);
		return EXIT_GREW;
	}
	if (given.fail_above == NULL || is_complete)
		return 0;
	notice(
	    "cannot tell whether %s grew, because a trace is incomplete", name);
	return EXIT_TROUBLE;
}

static int
compare_sessions(const struct request *request, const struct choice *choice,
    struct session *const sessions[RUN_COUNT])
{
	struct change_view view = {.keys = choice->keys, .measures = ~0u};
	g_autoptr(GPtrArray) changes = NULL;
	struct run_costs *runs[RUN_COUNT];
	bool is_complete = true;

	for (int run = 0; run < RUN_COUNT; run++) {
		runs[run] = run_costs_new(
		    sessions[run], choice->geometry, choice->keys);
		view.programs[run] = runs[run]->program;
		view.totals[run] = runs[run]->total;
		view.measures &= measures_recorded(runs[run]->program);
		is_complete &= runs[run]->is_complete;
	}
	view.measure = measure_for_rows(choice, view.measures);
	changes = changes_new(runs, choice->keys, view.measure);
	print_answer(request, &view, changes);
	if (changes->len == 0)
		session_explain_empty(sessions[RUN_AFTER], "costs",
		    MT_TRACE_MEM | MT_TRACE_BRANCH);
	for (int run = 0; run < RUN_COUNT; run++)
		run_costs_free(runs[run]);
	return judge(choice, &view, is_complete);
}

static int
run_compare(const struct request *request)
{
	struct choice choice = choice_from_options(request);
	struct run_pair pair;
	int status;

	run_pair_open(&pair, request, "compare");
	if (given.measure != NULL || given.fail_above != NULL)
		check_recorded(&pair, choice.measure);
	status = compare_sessions(request, &choice, pair.sessions);
	run_pair_close(&pair);
	return status;
}

const struct command compare_command = {.name = "compare",
    .summary = "What did a change cost or save?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .takes_two_runs = true,
    .refuses_samples = true,
    .run = run_compare};
