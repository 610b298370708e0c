/* The cache's totals, and the lines and fields that miss it most. */
#include "input/source_text.h"
#include "output/costs/cache_table.h"
#include "report/parts.h"

void
report_levels(GString *out, const struct report_analyses *analyses)
{
	struct miss_counts total = misses_total(analyses->misses);

	report_table(out, level_table(analyses->geometry, &total), SIZE_MAX);
}

void
report_lines(GString *out, const struct report_analyses *analyses)
{
	static const struct column columns[] = {
	    {"function", NULL, COLUMN_TEXT},
	    LINK_COLUMNS,
	    {"text", NULL, COLUMN_TEXT},
	    {"accesses", NULL, COLUMN_COUNT},
	    {"misses", NULL, COLUMN_COUNT},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	const GArray *rows = analyses->line_misses;

	for (size_t i = 0; i < MIN(rows->len, analyses->session->request->top);
	    i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);

		table_text(table, report_function(row->position->function));
		table_link(table, row->position);
		table_text(table, source_line(row->position));
		table_number(table,
		    row->counts.accesses[MT_LOAD] +
			row->counts.accesses[MT_STORE]);
		table_number(table, miss_count(&row->counts, CACHE_L1));
	}
	report_table(out, table, SIZE_MAX);
}

/* From a field's name to the position where it misses most. */
static GHashTable *
worst_lines(const struct misses *misses)
{
	g_autoptr(GArray) rows = misses_rows(
	    misses, MISS_BY_FIELD | MISS_BY_LINE | MISS_IN_OWN_CODE);
	GHashTable *lines = g_hash_table_new(NULL, NULL);

	for (size_t i = rows->len; i-- > 0;) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);

		g_hash_table_insert(
		    lines, (void *)row->field, (void *)row->position);
	}
	return lines;
}

void
report_fields(GString *out, const struct report_analyses *analyses)
{
	static const struct column columns[] = {{"field", NULL, COLUMN_TEXT},
	    {"misses", NULL, COLUMN_COUNT}, LINK_COLUMNS};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) rows = misses_rows(analyses->misses, MISS_BY_FIELD);
	g_autoptr(GHashTable) lines = worst_lines(analyses->misses);

	for (size_t i = 0; i < MIN(rows->len, analyses->session->request->top);
	    i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);

		table_text(table, row->field);
		table_number(table, miss_count(&row->counts, CACHE_L1));
		table_link(table, g_hash_table_lookup(lines, row->field));
	}
	report_table(out, table, SIZE_MAX);
}
