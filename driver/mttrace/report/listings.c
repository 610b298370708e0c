/* The source files in which something ran, with counts for their lines. */
#include "analysis/flow/line_counts.h"
#include "base/text.h"
#include "input/source_text.h"
#include "report/parts.h"

/*
 * The user's own files go in whole while they fit within WHOLE_LINES. Of other
 * files, the page has only the lines near those that ran, up to MAX_LINES.
 */
#define WHOLE_LINES 60000
#define MAX_LINES 120000
#define CONTEXT_LINES 3

/* The lines of a file that must be shown, besides those that ran. */
struct marked_file {
	const struct mt_position *position;
	GHashTable *misses; /* In L1, by line. */
	bool is_listed;
};

struct marks {
	GHashTable *by_path;
	GPtrArray *files;
};

static void
marked_file_free(void *file)
{
	g_hash_table_unref(((struct marked_file *)file)->misses);
	g_free(file);
}

static struct marked_file *
marked_file(struct marks *marks, const struct mt_position *at)
{
	void *path = (void *)position_path(at);
	struct marked_file *file = g_hash_table_lookup(marks->by_path, path);

	if (file == NULL) {
		file = g_new(struct marked_file, 1);
		*file = (struct marked_file){
		    at, g_hash_table_new(NULL, NULL), false};
		g_hash_table_insert(marks->by_path, path, file);
		g_ptr_array_add(marks->files, file);
	}
	return file;
}

static void
mark_line(struct marks *marks, const struct mt_position *at, uint64_t misses)
{
	GHashTable *lines = marked_file(marks, at)->misses;
	void *line = GUINT_TO_POINTER(at->line);

	misses += GPOINTER_TO_SIZE(g_hash_table_lookup(lines, line));
	g_hash_table_insert(lines, line, GSIZE_TO_POINTER(misses));
}

static void
mark_lines(struct marks *marks, const GArray *rows, const struct cards *cards)
{
	for (size_t i = 0; i < rows->len; i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);

		mark_line(
		    marks, row->position, miss_count(&row->counts, CACHE_L1));
	}
	for (size_t i = 0; i < cards->all->len; i++) {
		const GArray *linked =
		    ((const struct card *)cards->all->pdata[i])->linked;

		for (size_t n = 0; n < linked->len; n++)
			mark_line(marks,
			    &g_array_index(linked, struct mt_position, n), 0);
	}
}

static void
add_line(struct table *table, unsigned number, const struct line_counts *line,
    uint64_t misses)
{
	table_number(table, number);
	table_number(table, line != NULL ? line->runs : 0);
	table_number(table, line != NULL ? line->loads : 0);
	table_number(table, line != NULL ? line->stores : 0);
	table_number(table, misses);
}

/* `file` is NULL if nothing ran in it. This empties `misses`. */
static struct table *
count_table(const struct file_counts *file, GHashTable *misses)
{
	static const struct column columns[] = {
	    {"line", NULL, COLUMN_NUMBER},
	    {"runs", NULL, COLUMN_COUNT},
	    {"loads", NULL, COLUMN_COUNT},
	    {"stores", NULL, COLUMN_COUNT},
	    {"misses", NULL, COLUMN_COUNT},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	GHashTableIter missing;
	void *number, *count;

	for (size_t i = 0; file != NULL && i < file->lines->len; i++) {
		const struct line_counts *line = file->lines->pdata[i];
		bool is_marked = g_hash_table_steal_extended(
		    misses, GUINT_TO_POINTER(line->line), NULL, &count);

		if (line->line != 0 && (line_weight(line) != 0 || is_marked))
			add_line(
			    table, line->line, line, GPOINTER_TO_SIZE(count));
	}
	g_hash_table_iter_init(&missing, misses);
	while (g_hash_table_iter_next(&missing, &number, &count))
		if (number != NULL)
			add_line(table, GPOINTER_TO_UINT(number), NULL,
			    GPOINTER_TO_SIZE(count));
	return table;
}

/* Returns a flag for each line of the source, from line 1. */
static bool *
lines_near(const struct table *counts, size_t line_count)
{
	bool *is_near = g_new0(bool, line_count + 1);

	for (size_t i = 0; i < table_rows(counts); i++) {
		uint64_t line = table_row(counts, i)->number;

		for (uint64_t near = line - MIN(line - 1, CONTEXT_LINES);
		    near <= MIN(line + CONTEXT_LINES, line_count); near++)
			is_near[near - 1] = true;
	}
	return is_near;
}

/* Appends an object from line numbers to text. `*used` counts the lines. */
static void
append_text(GString *out, const struct mt_position *file,
    const struct table *counts, size_t *used)
{
	const struct source *source = source_of(file);
	size_t length = source != NULL ? source->line_count : 0;
	bool is_whole =
	    !position_is_library(file) && *used + length <= WHOLE_LINES;
	g_autofree bool *is_near = lines_near(counts, length);
	const char *separator = "";

	g_string_append_printf(out, ", \"length\": %zu, \"text\": {", length);
	for (size_t i = 0; i < length && *used < MAX_LINES; i++) {
		if (!is_whole && !is_near[i])
			continue;
		g_string_append_printf(out, "%s\"%zu\":", separator, i + 1);
		text_json(out, source->lines[i]);
		separator = ",";
		++*used;
	}
	text_literal(out, "}");
}

static void
append_listing(GString *out, const struct mt_program *program,
    struct marked_file *file, const struct file_counts *ran, size_t *used)
{
	const struct mt_position *at = file->position;
	struct table *counts = count_table(ran, file->misses);

	g_string_append(out, out->str[out->len - 1] == '[' ? "" : ",");
	text_literal(out, "\n  {\"path\": ");
	text_json(out, position_path(at));
	g_string_append_printf(out, ", \"found\": %s, \"changed\": %s",
	    source_of(at) != NULL ? "true" : "false",
	    source_has_changed(at, program) ? "true" : "false");
	append_text(out, at, counts, used);
	text_literal(out, ", \"lines\": ");
	report_table(out, counts, SIZE_MAX);
	text_literal(out, "}");
	file->is_listed = true;
}

void
report_sources(GString *out, const struct report_analyses *analyses,
    const struct cards *cards)
{
	const struct mt_program *program = analyses->session->program;
	g_autoptr(GPtrArray) ran =
	    line_counts_new(analyses->session, analyses->tally);
	g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) files =
	    g_ptr_array_new_with_free_func(marked_file_free);
	struct marks marks = {by_path, files};
	size_t used = 0;

	mark_lines(&marks, analyses->line_misses, cards);
	text_literal(out, "[");
	for (size_t i = 0; i < ran->len; i++) {
		const struct file_counts *file = ran->pdata[i];

		append_listing(out, program,
		    marked_file(&marks, file->position), file, &used);
	}
	for (size_t i = 0; i < files->len; i++)
		if (!((struct marked_file *)files->pdata[i])->is_listed)
			append_listing(
			    out, program, files->pdata[i], NULL, &used);
	text_literal(out, "]");
}
