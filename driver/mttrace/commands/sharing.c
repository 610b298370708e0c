/* mttrace sharing: which cache lines do threads contend for, and why? */
#include "analysis/cache/sharing/shared_lines.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/advice.h"
#include "output/answer.h"

#define MAX_SHOWN 5 /* Items of a list, in text. */
#define PARAGRAPHS 10

static const char *line_size_text;

static const struct command_option options[] = {
    LINE_SIZE_OPTION(&line_size_text), {0}};

static struct table *
row_table(const GPtrArray *rows)
{
	/* The lists come last, in the order of their numbers. */
	static const struct column columns[] = {{"sharing", NULL, COLUMN_TEXT},
	    {"accesses", NULL, COLUMN_COUNT},
	    {"interleaved", NULL, COLUMN_BOOLEAN},
	    {"address", NULL, COLUMN_ADDRESS},
	    {"cache_lines", NULL, COLUMN_COUNT}, {"threads", NULL, COLUMN_TEXT},
	    {"fields", NULL, COLUMN_TEXT}, {"writers", NULL, COLUMN_TEXT},
	    {"victims", NULL, COLUMN_TEXT}, {"places", NULL, COLUMN_TEXT},
	    {"objects", NULL, COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < rows->len; n++) {
		const struct contention *row = rows->pdata[n];

		table_text(table, row->is_true ? "true" : "false");
		table_number(table, row->accesses);
		table_number(table, row->is_interleaved);
		table_number(table, row->worst_address);
		table_number(table, row->line_count);
		for (int list = 0; list <= LIST_OBJECTS; list++) {
			g_autofree char *items =
			    contention_list(row, list, SIZE_MAX);

			table_text(table, items);
		}
	}
	return table;
}

static void
append_list(
    GString *out, const char *title, const struct contention *row, int list)
{
	g_autofree char *items = contention_list(row, list, MAX_SHOWN);

	g_string_append_printf(out, "  %-9s", title);
	text_plain(out, items);
	g_string_append_c(out, '\n');
}

/* Its lists are too long to stand side by side in a table. */
static void
print_paragraph(struct answer *answer, const struct contention *row)
{
	g_autoptr(GString) out = g_string_new(row->is_true ? "true" : "false");

	text_count(g_string_append(out, " sharing: "), row->accesses);
	text_count(g_string_append(out, " accesses to "), row->line_count);
	g_string_append_printf(out, " cache line%s%s\n",
	    row->line_count == 1 ? "" : "s",
	    row->is_interleaved ? "" :
				  ", by threads that ran one after another");
	append_list(out, "threads", row, LIST_THREADS);
	append_list(out, "written", row, LIST_WRITERS);
	append_list(out, "victims", row, LIST_VICTIMS);
	append_list(out, "in", row, LIST_BRIEFS);
	append_list(out, "at", row, LIST_OWN_PLACES);
	answer_lines(answer, out->str);
}

static void
print_answer(const struct request *request, const GPtrArray *rows)
{
	struct answer *answer = answer_begin(request);

	if (request->format == FORMAT_TEXT) {
		for (size_t n = 0; n < MIN(rows->len, request->top); n++)
			print_paragraph(answer, rows->pdata[n]);
		answer_beyond_top(answer, rows->len);
	} else {
		struct table *table = row_table(rows);

		answer_table(answer, "rows", NULL, table);
		table_free(table);
	}
	answer_end(answer);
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
    .top = PARAGRAPHS,
    .run = run};
