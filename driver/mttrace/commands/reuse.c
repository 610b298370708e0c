/* mttrace reuse: how much cache does this program need? */
#include "analysis/cache/reuse_distance.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/answer.h"

static const char *line_size_text, *exact;

static const struct command_option options[] = {
    LINE_SIZE_OPTION(&line_size_text),
    {"exact", NULL, "a row for each distance that occurs", &exact}, {0}};

static struct table *
fact_table(const struct reuse *reuse, uint64_t line_size)
{
	static const struct column columns[] = {
	    {"line_size", "line size", COLUMN_BYTES},
	    {"touches", "touches of lines", COLUMN_COUNT},
	    {"cold", "first touches", COLUMN_COUNT},
	    {"footprint", "footprint", COLUMN_BYTES}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	table_number(table, line_size);
	table_number(table, reuse_totals(reuse).touches);
	table_number(table, reuse_totals(reuse).cold);
	table_number(table, reuse_footprint(reuse));
	return table;
}

/* Each range of distances, with the least cache that makes them all hits. */
static struct table *
curve_table(const struct reuse *reuse, uint64_t line_size)
{
	static const struct column columns[] = {
	    {"min_distance", "distance", COLUMN_COUNT},
	    {"max_distance", "to", COLUMN_COUNT},
	    {"count", "reuses", COLUMN_COUNT}, {"share", "share", COLUMN_SHARE},
	    {"cache_size", "cache size", COLUMN_BYTES},
	    {"misses", "misses", COLUMN_COUNT},
	    {"miss_ratio", "miss ratio", COLUMN_SHARE}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct reuse_totals totals = reuse_totals(reuse);
	uint64_t misses = totals.touches;

	for (uint64_t least = 0, limit; least < totals.distance_limit;
	    least = limit) {
		limit = exact != NULL || least == 0 ? least + 1 : 2 * least;

		uint64_t count = reuse_count(reuse, least, limit);

		if (exact != NULL && count == 0)
			continue;
		misses -= count;
		table_number(table, least);
		table_number(table, limit - 1);
		table_number(table, count);
		table_ratio(table, count, totals.touches);
		table_number(table, limit * line_size);
		table_number(table, misses);
		table_ratio(table, misses, totals.touches);
	}
	return table;
}

static struct table *
window_table(const struct reuse *reuse, uint64_t line_size)
{
	static const struct column columns[] = {
	    {"start", "from touch", COLUMN_COUNT},
	    {"touches", NULL, COLUMN_COUNT}, {"lines", "lines", COLUMN_COUNT},
	    {"bytes", "working set", COLUMN_BYTES},
	    {"new_bytes", "new", COLUMN_BYTES}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct reuse_window windows[REUSE_WINDOWS];
	size_t count = reuse_windows(reuse, windows);

	for (size_t n = 0; n < count; n++) {
		table_number(table, windows[n].start);
		table_number(table, windows[n].touches);
		table_number(table, windows[n].lines);
		table_number(table, windows[n].lines * line_size);
		table_number(table, windows[n].fresh * line_size);
	}
	return table;
}

static void
print_answer(const struct request *request, const struct reuse *reuse,
    uint64_t line_size)
{
	struct table *facts = fact_table(reuse, line_size);
	struct table *curve = curve_table(reuse, line_size);
	struct table *windows = window_table(reuse, line_size);
	struct answer *answer = answer_begin(request);

	answer_facts(answer, facts);
	answer_table(answer, "rows",
	    "Reuse distances in lines, and the miss-ratio curve", curve);
	answer_table(answer, "working_set", "Working set over time", windows);
	answer_end(answer);
	table_free(facts);
	table_free(curve);
	table_free(windows);
}

static int
run(const struct request *request)
{
	uint64_t line_size = argument_line_size(line_size_text);
	struct session *session = session_open_for_one_pass(request);
	struct reuse *reuse = reuse_new(line_size);

	analysis_run(session, reuse_analysis(reuse));
	print_answer(request, reuse, line_size);
	if (reuse_totals(reuse).touches == 0)
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	reuse_free(reuse);
	session_close(session);
	return 0;
}

const struct command reuse_command = {.name = "reuse",
    .summary = "How much cache does the program need?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = REUSE_WINDOWS,
    .refuses_samples = true,
    .run = run};
