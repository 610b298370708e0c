/* mttrace cache: where do the cache misses fall? */
#include "analysis/cache/misses.h"
#include "cli/argument.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "input/source_text.h"
#include "output/advice.h"
#include "output/answer.h"
#include "output/cache_table.h"

/* In the order of enum miss_key. */
static const char *const key_words[] = {
    "line", "function", "object", "field", NULL};

static const char *by, *geometries[CACHE_LEVELS];

static const struct command_option options[] = {
    {"by", "LIST", "line (default), function, object, field, or several", &by},
    CACHE_OPTIONS(geometries), {0}};

/* A column's key or title, if it is to be shown. */
static const char *
name_if(bool is_shown, const char *title)
{
	return is_shown ? title : NULL;
}

/* Every row has every cell. The keys decide which columns are left out. */
static struct table *
new_row_table(unsigned keys)
{
	bool code = keys & MISS_BY_CODE, line = keys & MISS_BY_LINE;
	bool object = keys & MISS_BY_OBJECT, field = keys & MISS_BY_FIELD;
	bool all = (keys & MISS_BY_DATA) == 0;
	const struct column columns[] = {{"misses", "L1 misses", COLUMN_COUNT},
	    {"share", "share", COLUMN_SHARE}, {"l2_misses", "L2", COLUMN_COUNT},
	    {"llc_misses", "LLC", COLUMN_COUNT},
	    {"read_misses", NULL, COLUMN_COUNT},
	    {"write_misses", NULL, COLUMN_COUNT},
	    {name_if(all, "reads"), NULL, COLUMN_COUNT},
	    {name_if(all, "writes"), NULL, COLUMN_COUNT},
	    {name_if(all, "miss_ratio"), name_if(all, "missed"), COLUMN_SHARE},
	    {name_if(field, "field"), name_if(field, "field"), COLUMN_TEXT},
	    {name_if(line, ""), name_if(line, "line"), COLUMN_PLACE},
	    {name_if(code && !line, "file"), NULL, COLUMN_TEXT},
	    {name_if(code, "function"),
		name_if(keys & MISS_BY_FUNCTION, "function"), COLUMN_FUNCTION},
	    {name_if(object, "kind"), name_if(object, "kind"), COLUMN_TEXT},
	    {name_if(object, "object"), NULL, COLUMN_TEXT},
	    {NULL, name_if(object, "object"), COLUMN_TEXT},
	    {NULL, name_if(line && !object, "source"), COLUMN_TEXT}};

	return table_new(columns, G_N_ELEMENTS(columns));
}

static void
add_row(struct table *table, const struct miss_row *row, uint64_t all_misses)
{
	const struct miss_counts *counts = &row->counts;
	const struct mt_position *at = row->position;
	uint64_t misses = miss_count(counts, CACHE_L1);

	table_number(table, misses);
	table_ratio(table, misses, all_misses);
	table_number(table, miss_count(counts, CACHE_L2));
	table_number(table, miss_count(counts, CACHE_LLC));
	table_number(table, counts->misses[CACHE_L1][MT_LOAD]);
	table_number(table, counts->misses[CACHE_L1][MT_STORE]);
	table_number(table, counts->accesses[MT_LOAD]);
	table_number(table, counts->accesses[MT_STORE]);
	table_ratio(table, misses,
	    counts->accesses[MT_LOAD] + counts->accesses[MT_STORE]);
	table_text(table, row->field != NULL ? row->field : "");
	table_place(table, at);
	table_text(table, at != NULL ? at->file : "");
	table_text(table, at != NULL ? at->function : "");
	table_text(table,
	    row->object != NULL ? object_kind_name(row->object->kind) : "");
	table_text(table, row->object != NULL ? row->object->name : "");
	table_text(table, row->object != NULL ? row->object->label : "");
	table_text(table, at != NULL ? source_line(at) : "");
}

static void
print_answer(const struct request *request, const struct misses *misses,
    const struct cache_geometry *geometry, unsigned keys)
{
	struct miss_counts total = misses_total(misses);
	g_autoptr(GArray) rows = misses_rows(misses, keys);
	struct table *summary = level_table(geometry, &total);
	struct table *table = new_row_table(keys);
	struct answer *answer = answer_begin(request);

	for (unsigned n = 0; n < rows->len; n++)
		add_row(table, &g_array_index(rows, struct miss_row, n),
		    miss_count(&total, CACHE_L1));
	answer_whole_table(answer, "levels", NULL, summary);
	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(summary);
	table_free(table);
}

static void
advise(
    const struct session *session, const struct misses *misses, unsigned keys)
{
	struct miss_counts total = misses_total(misses);

	if (total.accesses[MT_LOAD] + total.accesses[MT_STORE] == 0) {
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
		return;
	}
	if ((keys & MISS_BY_DATA) != 0)
		advise_on_objects(session->program);
	if ((keys & MISS_BY_FIELD) != 0)
		advise_on_fields(session->program);
}

static int
run(const struct request *request)
{
	unsigned keys =
	    by != NULL ? argument_words("by", by, key_words) : MISS_BY_LINE;
	struct cache_geometry geometry[CACHE_LEVELS];

	argument_caches(geometries, geometry);

	struct session *session = session_open(request);
	struct misses *misses = misses_new(session->program, geometry, keys);

	analysis_run(session, misses_analysis(misses));
	print_answer(request, misses, geometry, keys);
	advise(session, misses, keys);
	misses_free(misses);
	session_close(session);
	return 0;
}

const struct command cache_command = {.name = "cache",
    .summary = "Which lines, functions, objects or fields miss the cache?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
