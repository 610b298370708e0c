/* mttrace sharing: which cache lines do threads contend for, and why? */
#include "analysis/cache/sharing/shared_lines.h"
#include "base/message.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/advice.h"
#include "output/answer.h"

#define MAX_SHOWN 4 /* Items of a list, in text. */

static const char *line_size_text;

static const struct command_option options[] = {
    LINE_SIZE_OPTION(&line_size_text), {0}};

static struct table *
row_table(const GPtrArray *rows, size_t max_items)
{
	static const struct column columns[] = {
	    {"sharing", "sharing", COLUMN_TEXT},
	    {"accesses", "accesses", COLUMN_COUNT},
	    {"interleaved", "interleaved", COLUMN_BOOLEAN},
	    {"address", NULL, COLUMN_ADDRESS},
	    {"cache_lines", "cache lines", COLUMN_COUNT},
	    {"threads", "threads", COLUMN_TEXT}, {"fields", NULL, COLUMN_TEXT},
	    {"writers", "written", COLUMN_TEXT},
	    {"victims", "victims", COLUMN_TEXT}, {"places", NULL, COLUMN_TEXT},
	    {"objects", NULL, COLUMN_TEXT}, {NULL, "in", COLUMN_TEXT},
	    {NULL, "at", COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < rows->len; n++) {
		const struct contention *row = rows->pdata[n];

		table_text(table, row->is_true ? "true" : "false");
		table_number(table, row->accesses);
		table_number(table, row->is_interleaved);
		table_number(table, row->worst_address);
		table_number(table, row->line_count);
		for (int list = 0; list < LIST_COUNT; list++) {
			g_autofree char *items =
			    contention_list(row, list, max_items);

			table_text(table, items);
		}
	}
	table_sort(table, "accesses");
	return table;
}

static void
print_answer(const struct request *request, const GPtrArray *rows)
{
	struct table *table = row_table(
	    rows, request->format == FORMAT_TEXT ? MAX_SHOWN : SIZE_MAX);
	struct answer *answer = answer_begin(request);

	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
}

static int
run(const struct request *request)
{
	uint64_t line_size = argument_line_size(line_size_text);
	struct session *session = session_open(request);
	struct suspects *suspects =
	    suspects_new(session, __builtin_ctzll(line_size));
	struct contentions *contentions;

	analysis_run(session, &suspects->analysis);
	contentions = shared_lines_find(session, suspects);
	print_answer(request, contentions->rows);
	if (!suspects->has_accesses)
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	else if (!suspects->has_rivals)
		notice(
		    "only one thread ran traced code, and no processes share memory; trace a run with several threads");
	else if (contentions->rows->len == 0)
		notice("the threads contend for no cache line");
	else
		advise_on_fields(session->program);
	contentions_free(contentions);
	suspects_free(suspects);
	session_close(session);
	return 0;
}

const struct command sharing_command = {.name = "sharing",
    .summary = "Which cache lines do threads contend for?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
