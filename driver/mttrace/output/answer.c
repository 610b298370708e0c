/* Prints tables in each format. */
#include <stdarg.h>
#include <string.h>

#include "base/output_file.h"
#include "base/short_name.h"
#include "base/text.h"
#include "output/table_cells.h"

/* A longer cell pushes its own row to the right, and widens no other. */
#define WIDEST_COLUMN WIDEST_NAME
#define GUTTER 2

struct answer {
	const struct request *request;
	GString *out;
	GString *csv_facts; /* Printed at the end, unless there were rows. */
	bool started, had_rows;
	bool is_streaming;
	uint64_t streamed_rows;
};

static bool
holds_text(enum column_type type)
{
	return type == COLUMN_TEXT || type == COLUMN_FUNCTION ||
	    type == COLUMN_BLOCK;
}

/* Text. */

static void
show_cell(GString *out, enum column_type type, const struct cell *cell)
{
	if (cell->blank)
		return;
	switch (type) {
	case COLUMN_TEXT:
		text_plain(out, cell->text);
		break;
	case COLUMN_FUNCTION:
		name_function(out, cell->text, WIDEST_NAME);
		break;
	case COLUMN_BLOCK:
		name_block(out, cell->text);
		break;
	case COLUMN_COUNT:
		text_count(out, cell->number);
		break;
	case COLUMN_NUMBER:
		text_decimal(out, cell->number);
		break;
	case COLUMN_BYTES:
		text_bytes(out, cell->number);
		break;
	case COLUMN_DURATION:
		text_duration(out, cell->number);
		break;
	case COLUMN_ADDRESS:
		text_hex(out, cell->number);
		break;
	case COLUMN_BOOLEAN:
		g_string_append(out, cell->number ? "yes" : "no");
		break;
	case COLUMN_REAL:
		g_string_append_printf(out, "%.2f", cell->real);
		break;
	case COLUMN_SHARE:
		g_string_append_printf(out, "%.1f%%", 100 * cell->real);
		break;
	case COLUMN_PLACE:
		text_place(out,
		    &(struct mt_position){
			.file = cell->text, .line = cell->number});
		break;
	}
}

/* The width of a column's first rows, or 0 if it is not to be shown. */
static size_t
column_width(const struct table *table, size_t column, size_t rows)
{
	const struct column *head = &table->columns[column];
	g_autoptr(GString) text = g_string_new(NULL);
	size_t width = 0;

	if (head->title == NULL)
		return 0;
	for (size_t row = 0; row < rows; row++) {
		g_string_truncate(text, 0);
		show_cell(text, head->type, table_row(table, row) + column);
		width = MAX(width, text_width(text->str));
	}
	if (width == 0)
		return 0;
	return MAX(MIN(width, WIDEST_COLUMN), strlen(head->title));
}

static void
end_line(GString *out)
{
	while (out->len > 0 && out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

/* With no cells, shows the titles. */
static void
show_row(GString *out, const struct table *table, const size_t *widths,
    const struct cell *cells)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < table->width; i++) {
		const struct column *column = &table->columns[i];
		bool left =
		    holds_text(column->type) || column->type == COLUMN_PLACE;
		ptrdiff_t room;

		if (widths[i] == 0)
			continue;
		g_string_assign(text, cells == NULL ? column->title : "");
		if (cells != NULL)
			show_cell(text, column->type, &cells[i]);
		room = (ptrdiff_t)widths[i] - (ptrdiff_t)text_width(text->str);
		text_spaces(out, left ? 0 : room);
		g_string_append(out, text->str);
		text_spaces(out, GUTTER + (left ? MAX(room, 0) : 0));
	}
	end_line(out);
}

static void
show_table(GString *out, const struct table *table, size_t top)
{
	size_t rows = MIN(top, table_rows(table));
	g_autofree size_t *widths = g_new(size_t, table->width);

	for (size_t i = 0; i < table->width; i++)
		widths[i] = column_width(table, i, rows);
	show_row(out, table, widths, NULL);
	for (size_t row = 0; row < rows; row++)
		show_row(out, table, widths, table_row(table, row));
	if (rows < table_rows(table)) {
		text_literal(out, "(and ");
		text_count(out, table_rows(table) - rows);
		text_literal(out, " more; --top=0 shows all)\n");
	}
}

static void
show_facts(GString *out, const struct table *table)
{
	const struct cell *cells = table_row(table, 0);
	size_t width = 0;

	for (size_t i = 0; i < table->width; i++)
		if (table->columns[i].title != NULL && !cells[i].blank)
			width = MAX(width, strlen(table->columns[i].title));
	for (size_t i = 0; i < table->width; i++) {
		if (table->columns[i].title == NULL || cells[i].blank)
			continue;
		g_string_append_printf(
		    out, "%-*s", (int)width + GUTTER, table->columns[i].title);
		show_cell(out, table->columns[i].type, &cells[i]);
		end_line(out);
	}
}

/* CSV and JSON. */

enum notation { CSV_HEADER, CSV, JSON };

static void
write_value(
    GString *out, enum column_type type, const struct cell *cell, bool json)
{
	if (cell->blank) {
		g_string_append(out, json ? "null" : "");
	} else if (holds_text(type)) {
		(json ? text_json : text_csv)(out, cell->text);
	} else if (type == COLUMN_ADDRESS) {
		g_string_append(out, json ? "\"" : "");
		text_hex(out, cell->number);
		g_string_append(out, json ? "\"" : "");
	} else if (type == COLUMN_BOOLEAN) {
		g_string_append(out, cell->number ? "true" : "false");
	} else if (type == COLUMN_REAL || type == COLUMN_SHARE) {
		g_string_append_printf(out, "%.9g", cell->real);
	} else {
		text_decimal(out, cell->number);
	}
}

static void
write_field(GString *out, enum notation notation, const char *key,
    const char *suffix, enum column_type type, const struct cell *cell)
{
	if (notation == CSV_HEADER)
		g_string_append_printf(out, "%s%s", key, suffix);
	if (notation == JSON)
		g_string_append_printf(out, "\"%s%s\": ", key, suffix);
	if (notation != CSV_HEADER)
		write_value(out, type, cell, notation == JSON);
}

static void
write_row(GString *out, enum notation notation, const char *separator,
    const struct table *table, size_t row)
{
	const char *before = "";

	for (size_t i = 0; i < table->width; i++) {
		const char *key = table->columns[i].key;
		enum column_type type = table->columns[i].type;
		const struct cell *cell =
		    notation == CSV_HEADER ? NULL : table_row(table, row) + i;

		if (key == NULL)
			continue;
		g_string_append(out, before);
		before = separator;
		if (type != COLUMN_PLACE) {
			write_field(out, notation, key, "", type, cell);
			continue;
		}
		write_field(out, notation, key, "file", COLUMN_TEXT, cell);
		g_string_append(out, separator);
		write_field(out, notation, key, "line", COLUMN_NUMBER, cell);
	}
}

static void
write_csv_line(
    GString *out, enum notation notation, const struct table *table, size_t row)
{
	write_row(out, notation, ",", table, row);
	g_string_append_c(out, '\n');
}

void
table_csv(const struct table *table, GString *out)
{
	write_csv_line(out, CSV_HEADER, table, 0);
	for (size_t row = 0; row < table_rows(table); row++)
		write_csv_line(out, CSV, table, row);
}

static void
write_json_row(
    GString *out, const struct table *table, size_t row, bool is_first)
{
	g_string_append(out, is_first ? "\n    {" : ",\n    {");
	write_row(out, JSON, ", ", table, row);
	g_string_append_c(out, '}');
}

static void
end_json_rows(GString *out, uint64_t rows)
{
	g_string_append(out, rows == 0 ? "]" : "\n  ]");
}

void
table_json(const struct table *table, size_t top, GString *out)
{
	size_t rows = MIN(top, table_rows(table));

	g_string_append_c(out, '[');
	for (size_t row = 0; row < rows; row++)
		write_json_row(out, table, row, row == 0);
	end_json_rows(out, rows);
}

/* Answers. */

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
answer_end(struct answer *answer)
{
	if (answer->request->format == FORMAT_JSON && answer->is_streaming)
		end_json_rows(answer->out, answer->streamed_rows);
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
		write_row(begin_part(answer), JSON, ",\n  ", table, 0);
	else if (answer->request->format != FORMAT_CSV)
		show_facts(begin_part(answer), table);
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
		show_table(out, table, top);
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
	bool json = answer->request->format == FORMAT_JSON;

	if (!answer->is_streaming && json)
		g_string_append(begin_part(answer), "\"rows\": [");
	else if (!answer->is_streaming)
		write_csv_line(answer->out, CSV_HEADER, table, 0);
	answer->is_streaming = answer->had_rows = true;
	for (size_t row = 0; row < table_rows(table); row++) {
		if (json)
			write_json_row(answer->out, table, row,
			    answer->streamed_rows++ == 0);
		else
			write_csv_line(answer->out, CSV, table, row);
	}
	g_array_set_size(table->cells, 0);
	g_string_chunk_clear(table->strings);
	output_write(answer->out);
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
