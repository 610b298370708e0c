/* mttrace sharing: which cache lines do threads fight over, and why? */
#include <stdlib.h>
#include <string.h>

#include "analysis/cache/shared_lines.h"
#include "base/message.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/advice.h"
#include "output/answer.h"

#define MOST_SHOWN 4 /* Items of a list, in text. */

enum { THREADS, FIELDS, PLACES, OBJECTS, LISTS };

/* Contentions that read alike, such as those along an array, are one row. */
struct row {
	bool is_true, is_interleaved;
	uint64_t accesses, cache_lines;
	uint64_t address,
	    worst; /* The line with most accesses, and how many. */
	GPtrArray *lists[LISTS]; /* Of interned strings, busiest first. */
};

struct rows {
	const struct mt_program *program;
	GPtrArray *in_order;
	GHashTable *by_text;
};

static const char *line_size_text;

static const struct command_option options[] = {
    LINE_SIZE_OPTION(&line_size_text), {0}};

static void
free_row(void *data)
{
	struct row *row = data;

	for (int n = 0; n < LISTS; n++)
		g_ptr_array_unref(row->lists[n]);
	g_free(row);
}

static void
add_once(GPtrArray *list, const char *text)
{
	const char *interned = g_intern_string(text);

	if (!g_ptr_array_find(list, interned, NULL))
		g_ptr_array_add(list, (void *)interned);
}

static void
add_party(struct row *row, const struct mt_program *program,
    const struct party *party)
{
	const struct mt_position *at = program->sites[party->site]->position;
	g_autofree char *thread = g_strdup_printf("%u", party->thread);
	g_autofree char *place = g_strdup_printf("%s:%u", at->file, at->line);

	add_once(row->lists[THREADS], thread);
	add_once(row->lists[FIELDS],
	    party->field != NULL ? party->field : object_brief(party->object));
	add_once(row->lists[PLACES], place);
	add_once(row->lists[OBJECTS], party->object->name);
}

/* Numbers, and the lines of a file, come out in numerical order. */
static int
compare_items(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* The first `most` items, in a fixed order. The caller frees it. */
static char *
join(const GPtrArray *list, size_t most)
{
	size_t count = MIN(list->len, most);
	g_autofree char **items = g_new0(char *, count + 2);

	memcpy(items, list->pdata, count * sizeof *items);
	qsort(items, count, sizeof *items, compare_items);
	if (count < list->len)
		items[count] = "...";
	return g_strjoinv(", ", items);
}

static struct row *
find_row(struct rows *rows, const struct contention *contention)
{
	struct row *row = g_new0(struct row, 1);
	GString *text = g_string_new(contention->is_true ? "true" : "false");

	row->is_true = contention->is_true;
	for (int n = 0; n < LISTS; n++)
		row->lists[n] = g_ptr_array_new();
	for (size_t n = 0; n < contention->party_count; n++)
		add_party(row, rows->program, contention->parties[n]);
	for (int n = FIELDS; n < LISTS; n++) {
		g_autofree char *items = join(row->lists[n], SIZE_MAX);

		g_string_append_printf(text, "\n%s", items);
	}

	struct row *known = g_hash_table_lookup(rows->by_text, text->str);

	if (known == NULL) {
		g_hash_table_insert(
		    rows->by_text, g_string_free(text, false), row);
		g_ptr_array_add(rows->in_order, row);
		return row;
	}
	for (unsigned n = 0; n < row->lists[THREADS]->len; n++)
		add_once(known->lists[THREADS], row->lists[THREADS]->pdata[n]);
	g_string_free(text, true);
	free_row(row);
	return known;
}

static void
add_contention(const struct contention *contention, void *rows)
{
	struct row *row = find_row(rows, contention);

	row->is_interleaved |= contention->is_interleaved;
	row->accesses += contention->accesses;
	row->cache_lines++;
	if (contention->accesses > row->worst) {
		row->worst = contention->accesses;
		row->address = contention->address;
	}
}

static struct table *
row_table(const struct rows *rows, size_t most_items)
{
	static const struct column columns[] = {
	    {"sharing", "sharing", COLUMN_TEXT},
	    {"accesses", "accesses", COLUMN_COUNT},
	    {"interleaved", "interleaved", COLUMN_BOOLEAN},
	    {"address", "cache line", COLUMN_ADDRESS},
	    {"cache_lines", "lines", COLUMN_COUNT},
	    {"threads", "threads", COLUMN_TEXT},
	    {"fields", "fields", COLUMN_TEXT}, {"places", "at", COLUMN_TEXT},
	    {"objects", "in", COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < rows->in_order->len; n++) {
		const struct row *row = rows->in_order->pdata[n];

		table_text(table, row->is_true ? "true" : "false");
		table_number(table, row->accesses);
		table_number(table, row->is_interleaved);
		table_number(table, row->address);
		table_number(table, row->cache_lines);
		for (int list = 0; list < LISTS; list++) {
			g_autofree char *items =
			    join(row->lists[list], most_items);

			table_text(table, items);
		}
	}
	table_sort(table, "accesses");
	return table;
}

static void
print_answer(const struct request *request, const struct rows *rows)
{
	struct table *table = row_table(
	    rows, request->format == FORMAT_TEXT ? MOST_SHOWN : SIZE_MAX);
	struct answer *answer = answer_begin(request);

	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
}

static bool
has_threads(const struct mt_program *program)
{
	for (size_t n = 0; n < program->process_count; n++)
		if (program->processes[n]->threads > 1)
			return true;
	return false;
}

static int
run(const struct request *request)
{
	uint64_t line_size = argument_line_size(line_size_text);
	struct session *session = session_open(request);
	struct rows rows = {session->program,
	    g_ptr_array_new_with_free_func(free_row),
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	bool has_accesses =
	    sharing_find(session, line_size, add_contention, &rows);

	print_answer(request, &rows);
	if (!has_accesses)
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	else if (!has_threads(session->program))
		notice(
		    "only one thread ran traced code; trace a run with several");
	else if (rows.in_order->len == 0)
		notice("the threads contend for no cache line");
	else
		advise_on_fields(session->program);
	g_hash_table_unref(rows.by_text);
	g_ptr_array_unref(rows.in_order);
	session_close(session);
	return 0;
}

const struct command sharing_command = {.name = "sharing",
    .summary = "Which cache lines do threads fight over?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
