#include "output/table.h"

#include <math.h>

#include "input/source_paths.h"

struct table *
table_new(const struct column *columns, size_t count)
{
	struct table *table = g_new(struct table, 1);

	table->columns = g_memdup2(columns, count * sizeof(*columns));
	table->width = count;
	table->cells = g_array_new(false, false, sizeof(struct cell));
	table->strings = g_string_chunk_new(4096);
	return table;
}

void
table_free(struct table *table)
{
	g_free(table->columns);
	g_array_unref(table->cells);
	g_string_chunk_free(table->strings);
	g_free(table);
}

void
table_clear(struct table *table)
{
	g_array_set_size(table->cells, 0);
	g_string_chunk_clear(table->strings);
}

static void
add_cell(struct table *table, struct cell cell)
{
	if (cell.text != NULL)
		cell.text =
		    g_string_chunk_insert_const(table->strings, cell.text);
	g_array_append_val(table->cells, cell);
}

void
table_text(struct table *table, const char *text)
{
	add_cell(table, (struct cell){.text = text, .blank = text == NULL});
}

void
table_number(struct table *table, uint64_t number)
{
	add_cell(table, (struct cell){.number = number});
}

void
table_number_if(struct table *table, bool is_known, uint64_t number)
{
	add_cell(table,
	    (struct cell){.number = is_known ? number : 0, .blank = !is_known});
}

void
table_real(struct table *table, double real)
{
	if (isfinite(real))
		add_cell(table, (struct cell){.real = real});
	else
		table_blank(table);
}

void
table_place(struct table *table, const struct mt_position *place)
{
	if (place == NULL)
		table_blank(table);
	else
		add_cell(table,
		    (struct cell){
			.text = position_file(place), .number = place->line});
}

void
table_blank(struct table *table)
{
	add_cell(table, (struct cell){.blank = true});
}

void
table_ratio(struct table *table, uint64_t part, uint64_t whole)
{
	table_real(table, whole == 0 ? NAN : (double)part / (double)whole);
}

size_t
table_rows(const struct table *table)
{
	return table->cells->len / table->width;
}

struct order {
	size_t column;
	bool real;
};

static int
compare_rows(const void *first, const void *second, void *context)
{
	const struct order *order = context;
	const struct cell *a = (const struct cell *)first + order->column;
	const struct cell *b = (const struct cell *)second + order->column;

	if (order->real)
		return (a->real < b->real) - (a->real > b->real);
	return (a->number < b->number) - (a->number > b->number);
}

void
table_sort(struct table *table, const char *key)
{
	struct order order = {0};
	g_autoptr(GArray) rows =
	    g_array_new(false, false, table->width * sizeof(struct cell));

	while (g_strcmp0(table->columns[order.column].key, key) != 0) {
		order.column++;
		g_assert(order.column < table->width);
	}
	order.real = table->columns[order.column].type == COLUMN_REAL ||
	    table->columns[order.column].type == COLUMN_SHARE;
	g_array_append_vals(rows, table->cells->data, table_rows(table));
	g_array_sort_with_data(rows, compare_rows, &order);
	g_array_set_size(table->cells, 0);
	g_array_append_vals(table->cells, rows->data, rows->len * table->width);
}
