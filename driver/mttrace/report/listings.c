/* The lines that ran and those near them, with their counts. */
#include "analysis/flow/line_counts.h"
#include "base/text.h"
#include "input/source_text.h"
#include "report/parts.h"

#define CONTEXT_LINES 12
#define MAX_LINES 50000

struct listing {
	const struct file_counts *file;
	const struct source *source; /* Or NULL. */
	GHashTable *misses;	     /* Of the file, by line; or NULL. */
	struct table *table;
};

/* A table for each path, from line to misses in L1. */
static GHashTable *
misses_by_path(const struct misses *misses)
{
	GHashTable *paths = g_hash_table_new_full(
	    NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	g_autoptr(GArray) rows = misses_rows(misses, MISS_BY_LINE);

	for (size_t i = 0; i < rows->len; i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);
		void *path = (void *)position_path(row->position);
		void *line = GUINT_TO_POINTER(row->position->line);
		GHashTable *lines = g_hash_table_lookup(paths, path);

		if (lines == NULL) {
			lines = g_hash_table_new(NULL, NULL);
			g_hash_table_insert(paths, path, lines);
		}
		g_hash_table_insert(lines, line,
		    GSIZE_TO_POINTER(
			GPOINTER_TO_SIZE(g_hash_table_lookup(lines, line)) +
			miss_count(&row->counts, CACHE_L1)));
	}
	return paths;
}

static void
add_line(struct listing *listing, uint64_t number)
{
	static const struct line_counts no_code;
	const struct line_counts *found = file_line(listing->file, number);
	const struct line_counts *counts = found != NULL ? found : &no_code;
	const struct source *source = listing->source;
	struct table *table = listing->table;

	table_number(table, number);
	table_text(table,
	    source != NULL && number <= source->line_count ?
		source->lines[number - 1] :
		"");
	table_number(table, counts->runs);
	table_number(table, counts->loads);
	table_number(table, counts->stores);
	table_number(table,
	    listing->misses == NULL ?
		0 :
		GPOINTER_TO_SIZE(g_hash_table_lookup(
		    listing->misses, GSIZE_TO_POINTER(number))));
}

static void
add_lines(struct listing *listing)
{
	uint64_t length =
	    listing->source != NULL ? listing->source->line_count : 0;
	uint64_t listed = 0;

	for (size_t i = 0; i < listing->file->lines->len; i++) {
		const struct line_counts *line = listing->file->lines->pdata[i];
		uint64_t first = line->line, last = line->line;

		if (line->line == 0 || line_weight(line) == 0)
			continue;
		if (last <= length) {
			first -= MIN(first, CONTEXT_LINES);
			last = MIN(last + CONTEXT_LINES, length);
		}
		for (uint64_t number = MAX(first, listed + 1); number <= last;
		    number++)
			add_line(listing, number);
		listed = last;
	}
}

/* Returns how many lines it took, which is at most `room`. */
static size_t
append_listing(GString *out, const struct mt_program *program,
    const struct file_counts *file, GHashTable *misses, size_t room)
{
	static const struct column columns[] = {
	    {"line", NULL, COLUMN_NUMBER},
	    {"text", NULL, COLUMN_TEXT},
	    {"runs", NULL, COLUMN_COUNT},
	    {"loads", NULL, COLUMN_COUNT},
	    {"stores", NULL, COLUMN_COUNT},
	    {"misses", NULL, COLUMN_COUNT},
	};
	const char *path = position_path(file->position);
	const struct source *source = source_of(file->position);
	struct listing listing = {file, source,
	    g_hash_table_lookup(misses, path),
	    table_new(columns, G_N_ELEMENTS(columns))};

	add_lines(&listing);
	room = MIN(room, table_rows(listing.table));
	text_literal(out, "\n  {\"path\": ");
	text_json(out, path);
	g_string_append_printf(out,
	    ", \"found\": %s, \"changed\": %s, \"lines\": ",
	    source != NULL ? "true" : "false",
	    source_has_changed(file->position, program) ? "true" : "false");
	report_table(out, listing.table, room);
	g_string_append_c(out, '}');
	return room;
}

void
report_sources(GString *out, const struct report_analyses *analyses)
{
	g_autoptr(GPtrArray) files =
	    line_counts_new(analyses->session, analyses->tally);
	g_autoptr(GHashTable) misses = misses_by_path(analyses->misses);
	size_t room = MAX_LINES;

	g_string_append_c(out, '[');
	for (size_t i = 0; i < files->len && room > 0; i++) {
		g_string_append(out, i == 0 ? "" : ",");
		room -= append_listing(out, analyses->session->program,
		    files->pdata[i], misses, room);
	}
	g_string_append_c(out, ']');
}
