#include "output/table_format.h"

#include <stdlib.h>
#include <string.h>

#include "base/short_name.h"
#include "base/text.h"

/* A wider cell pushes the rest of its own row to the right. */
#define MAX_COLUMN_WIDTH MAX_NAME_WIDTH
#define GUTTER 2

static bool
holds_text(enum column_type type)
{
	return type == COLUMN_TEXT || type == COLUMN_FUNCTION ||
	    type == COLUMN_BLOCK || type == COLUMN_JSON;
}

/* Text. */

static void
show_cell(GString *out, enum column_type type, const struct cell *cell)
{
	if (cell->blank)
		return;
	switch (type) {
	case COLUMN_TEXT:
	case COLUMN_JSON:
		text_plain(out, cell->text);
		break;
	case COLUMN_FUNCTION:
		name_function(out, cell->text, MAX_NAME_WIDTH);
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
	case COLUMN_CHANGE:
		if (cell->number != 0)
			g_string_append_c(
			    out, (int64_t)cell->number < 0 ? '-' : '+');
		text_count(out, llabs((int64_t)cell->number));
		break;
	case COLUMN_GROWTH:
		g_string_append_printf(out, "%+.1f%%", 100 * cell->real);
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

/* Returns the width of a column's first `rows`, or 0 if it is hidden. */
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
	return MAX(MIN(width, MAX_COLUMN_WIDTH), strlen(head->title));
}

static void
end_line(GString *out)
{
	while (out->len > 0 && out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

/* Shows the titles if `cells` is NULL. */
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

void
text_rows_left_out(GString *out, size_t count)
{
	text_literal(out, "(and ");
	text_count(out, count);
	text_literal(out, " more; --top=0 shows all)\n");
}

void
table_show(const struct table *table, size_t top, GString *out)
{
	size_t rows = MIN(top, table_rows(table));
	g_autofree size_t *widths = g_new(size_t, table->width);

	for (size_t i = 0; i < table->width; i++)
		widths[i] = column_width(table, i, rows);
	show_row(out, table, widths, NULL);
	for (size_t row = 0; row < rows; row++)
		show_row(out, table, widths, table_row(table, row));
	if (rows < table_rows(table))
		text_rows_left_out(out, table_rows(table) - rows);
}

void
table_show_as_list(const struct table *table, GString *out)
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
	} else if (type == COLUMN_JSON && json) {
		g_string_append(out, cell->text);
	} else if (holds_text(type)) {
		(json ? text_json : text_csv)(out, cell->text);
	} else if (type == COLUMN_ADDRESS) {
		g_string_append(out, json ? "\"" : "");
		text_hex(out, cell->number);
		g_string_append(out, json ? "\"" : "");
	} else if (type == COLUMN_BOOLEAN) {
		g_string_append(out, cell->number ? "true" : "false");
	} else if (type == COLUMN_REAL || type == COLUMN_SHARE ||
	    type == COLUMN_GROWTH) {
		g_string_append_printf(out, "%.9g", cell->real);
	} else if (type == COLUMN_CHANGE) {
		g_string_append_printf(out, "%jd", (intmax_t)cell->number);
	} else {
		text_decimal(out, cell->number);
	}
}

/* The length of "before." in the key "before.misses", or 0. */
static size_t
object_prefix(const char *key)
{
	const char *dot = strchr(key, '.');

	return dot != NULL ? dot + 1 - key : 0;
}

static void
write_field(GString *out, enum notation notation, const char *key,
    const char *suffix, enum column_type type, const struct cell *cell)
{
	size_t start = out->len;

	if (notation == CSV_HEADER) {
		g_string_append_printf(out, "%s%s", key, suffix);
		g_strdelimit(out->str + start, ".", '_');
		return;
	}
	if (notation == JSON)
		g_string_append_printf(
		    out, "\"%s%s\": ", key + object_prefix(key), suffix);
	write_value(out, type, cell, notation == JSON);
}

/* Goes from the field `last`, which is NULL at the start, to that of `key`. */
static void
write_separator(GString *out, enum notation notation, const char *separator,
    const char *last, const char *key)
{
	size_t open = last != NULL ? object_prefix(last) : 0;
	bool nests =
	    notation == JSON && (open == 0 || strncmp(last, key, open) != 0);

	if (nests && open != 0)
		g_string_append_c(out, '}');
	if (last != NULL)
		g_string_append(out, separator);
	if (nests && object_prefix(key) != 0)
		g_string_append_printf(
		    out, "\"%.*s\": {", (int)object_prefix(key) - 1, key);
}

static void
write_row(GString *out, enum notation notation, const char *separator,
    const struct table *table, size_t row)
{
	const char *last = NULL;

	for (size_t i = 0; i < table->width; i++) {
		const char *key = table->columns[i].key;
		enum column_type type = table->columns[i].type;
		const struct cell *cell =
		    notation == CSV_HEADER ? NULL : table_row(table, row) + i;

		if (key == NULL)
			continue;
		write_separator(out, notation, separator, last, key);
		last = key;
		if (type != COLUMN_PLACE) {
			write_field(out, notation, key, "", type, cell);
			continue;
		}
		write_field(out, notation, key, "file", COLUMN_TEXT, cell);
		g_string_append(out, separator);
		write_field(out, notation, key, "line", COLUMN_NUMBER, cell);
	}
	if (notation == JSON && last != NULL && object_prefix(last) != 0)
		g_string_append_c(out, '}');
}

void
table_csv_rows(const struct table *table, GString *out)
{
	for (size_t row = 0; row < table_rows(table); row++) {
		write_row(out, CSV, ",", table, row);
		g_string_append_c(out, '\n');
	}
}

void
table_csv(const struct table *table, GString *out)
{
	write_row(out, CSV_HEADER, ",", table, 0);
	g_string_append_c(out, '\n');
	table_csv_rows(table, out);
}

void
table_json_members(const struct table *table, GString *out)
{
	write_row(out, JSON, ",\n  ", table, 0);
}

void
table_json_rows(
    const struct table *table, size_t top, bool continues, GString *out)
{
	for (size_t row = 0; row < MIN(top, table_rows(table)); row++) {
		g_string_append(
		    out, continues || row != 0 ? ",\n    {" : "\n    {");
		write_row(out, JSON, ", ", table, row);
		g_string_append_c(out, '}');
	}
}

void
table_json(const struct table *table, size_t top, GString *out)
{
	g_string_append_c(out, '[');
	table_json_rows(table, top, false, out);
	g_string_append(out, table_rows(table) == 0 ? "]" : "\n  ]");
}
