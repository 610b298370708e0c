#include "output/answer.h"

#include <stdarg.h>
#include <string.h>

#include "base/output_file.h"
#include "base/text.h"
#include "input/sample.h"
#include "output/table_format.h"

struct answer {
	const struct request *request;
	GString *out;
	GString *csv_facts; /* Printed at the end, unless there were rows. */
	bool started, had_rows;
	bool is_streaming, has_share;
	uint64_t streamed_rows;
};

struct answer *
answer_begin(const struct request *request)
{
	struct answer *answer = g_new0(struct answer, 1);

	answer->request = request;
	answer->out = g_string_new(request->format == FORMAT_JSON ? "{" : "");
	answer->csv_facts = g_string_new(NULL);
	return answer;
}

void
answer_has_share(struct answer *answer)
{
	answer->has_share = true;
}

void
answer_end(struct answer *answer)
{
	if (answer->request->format == FORMAT_JSON && answer->is_streaming)
		g_string_append(
		    answer->out, answer->streamed_rows == 0 ? "]" : "\n  ]");
	if (answer->request->format == FORMAT_JSON && sample_share() < 1 &&
	    !answer->has_share)
		g_string_append_printf(answer->out, "%s\n  \"sampled\": %.6g",
		    answer->started ? "," : "", sample_share());
	if (answer->request->format == FORMAT_JSON)
		text_literal(answer->out, "\n}\n");
	output_write(answer->out);
	if (!answer->had_rows)
		output_write(answer->csv_facts);
	g_string_free(answer->out, true);
	g_string_free(answer->csv_facts, true);
	g_free(answer);
}

static GString *
begin_part(struct answer *answer)
{
	if (answer->request->format == FORMAT_JSON)
		g_string_append(
		    answer->out, answer->started ? ",\n  " : "\n  ");
	else if (answer->started)
		g_string_append_c(answer->out, '\n');
	answer->started = true;
	return answer->out;
}

void
answer_facts(struct answer *answer, const struct table *table)
{
	if (answer->request->format == FORMAT_JSON)
		table_json_members(table, begin_part(answer));
	else if (answer->request->format != FORMAT_CSV)
		table_show_as_list(table, begin_part(answer));
	else if (answer->csv_facts->len == 0)
		table_csv(table, answer->csv_facts);
	output_write(answer->out);
}

static void
add_table(struct answer *answer, const char *key, const char *heading,
    const struct table *table, size_t top)
{
	GString *out = answer->out;

	if (answer->request->format == FORMAT_JSON) {
		g_string_append_printf(begin_part(answer), "\"%s\": ", key);
		table_json(table, SIZE_MAX, out);
	} else if (answer->request->format == FORMAT_CSV) {
		if (strcmp(key, "rows") == 0) {
			table_csv(table, out);
			answer->had_rows = true;
		}
	} else if (table_rows(table) != 0) {
		begin_part(answer);
		if (heading != NULL) {
			text_plain(out, heading);
			g_string_append_c(out, '\n');
		}
		table_show(table, top, out);
	}
	output_write(out);
}

void
answer_table(struct answer *answer, const char *key, const char *heading,
    const struct table *table)
{
	add_table(answer, key, heading, table, answer->request->top);
}

void
answer_whole_table(struct answer *answer, const char *key, const char *heading,
    const struct table *table)
{
	add_table(answer, key, heading, table, SIZE_MAX);
}

void
answer_stream(struct answer *answer, struct table *table)
{
	if (answer->request->format == FORMAT_JSON) {
		if (!answer->is_streaming)
			g_string_append(begin_part(answer), "\"rows\": [");
		table_json_rows(
		    table, SIZE_MAX, answer->streamed_rows != 0, answer->out);
	} else if (answer->is_streaming) {
		table_csv_rows(table, answer->out);
	} else {
		table_csv(table, answer->out);
	}
	answer->is_streaming = answer->had_rows = true;
	answer->streamed_rows += table_rows(table);
	table_clear(table);
	output_write(answer->out);
}

void
answer_lines(struct answer *answer, const char *lines)
{
	if (answer->request->format == FORMAT_TEXT)
		output_write(g_string_append(begin_part(answer), lines));
}

void
answer_note(struct answer *answer, const char *format, ...)
{
	g_autofree char *note = NULL;
	va_list arguments;

	if (answer->request->format != FORMAT_TEXT)
		return;
	va_start(arguments, format);
	note = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text_plain(begin_part(answer), note);
	g_string_append_c(answer->out, '\n');
	output_write(answer->out);
}

void
answer_beyond_top(struct answer *answer, size_t count)
{
	if (answer->request->format != FORMAT_TEXT ||
	    count <= answer->request->top)
		return;
	text_rows_left_out(begin_part(answer), count - answer->request->top);
	output_write(answer->out);
}
