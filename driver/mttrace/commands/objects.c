/* mttrace objects: which data is used most, and which parts of it? */
#include "analysis/cache/traffic.h"
#include "cli/command.h"
#include "output/advice.h"
#include "output/answer.h"

/* The columns that add_traffic() fills. */
/* clang-format off */
#define TRAFFIC_COLUMNS \
	{"accesses", "accesses", COLUMN_COUNT}, {"share", "share", COLUMN_SHARE}, \
	{"reads", "reads", COLUMN_COUNT}, {"writes", "writes", COLUMN_COUNT}, \
	{"bytes_read", NULL, COLUMN_BYTES}, {"bytes_written", NULL, COLUMN_BYTES}
/* clang-format on */

static void
add_traffic(struct table *table, const struct traffic_row *row, uint64_t total)
{
	uint64_t accesses = row->accesses[MT_LOAD] + row->accesses[MT_STORE];

	table_number(table, accesses);
	table_ratio(table, accesses, total);
	table_number(table, row->accesses[MT_LOAD]);
	table_number(table, row->accesses[MT_STORE]);
	table_number(table, row->bytes[MT_LOAD]);
	table_number(table, row->bytes[MT_STORE]);
}

static struct table *
object_table(const struct traffic *traffic)
{
	static const struct column columns[] = {TRAFFIC_COLUMNS,
	    {"size", "size", COLUMN_BYTES},
	    {"allocations", "allocations", COLUMN_COUNT},
	    {"kind", "kind", COLUMN_TEXT}, {"object", NULL, COLUMN_TEXT},
	    {NULL, "object", COLUMN_TEXT}, {"", NULL, COLUMN_PLACE}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) rows = traffic_rows(traffic, false);
	uint64_t total = traffic_accesses(traffic);

	for (unsigned n = 0; n < rows->len; n++) {
		const struct traffic_row *row =
		    &g_array_index(rows, struct traffic_row, n);
		const struct object *object = row->object;

		add_traffic(table, row, total);
		table_number_if(
		    table, object->kind != OBJECT_UNKNOWN, object->bytes);
		table_number_if(
		    table, object->kind == OBJECT_HEAP, object->allocations);
		table_text(table, object_kind_name(object->kind));
		table_text(table, object->name);
		table_text(table, object->label);
		table_place(table, object->position);
	}
	table_sort(table, "accesses");
	return table;
}

/* Text leaves out the rows that would only repeat an object's. */
static struct table *
field_table(const struct traffic *traffic, bool is_text)
{
	static const struct column columns[] = {TRAFFIC_COLUMNS,
	    {"field", "field", COLUMN_TEXT}, {"kind", NULL, COLUMN_TEXT},
	    {"object", NULL, COLUMN_TEXT}, {NULL, "in", COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) rows = traffic_rows(traffic, true);
	uint64_t total = traffic_accesses(traffic);

	for (unsigned n = 0; n < rows->len; n++) {
		const struct traffic_row *row =
		    &g_array_index(rows, struct traffic_row, n);
		const struct object *object = row->object;
		const char *field = row->field;

		if (is_text && (field == NULL || field == object->name))
			continue;
		add_traffic(table, row, total);
		table_text(table, field != NULL ? field : "");
		table_text(table, object_kind_name(object->kind));
		table_text(table, object->name);
		table_text(table, is_text ? object_distinct_brief(object) : "");
	}
	table_sort(table, "accesses");
	return table;
}

static void
print_answer(const struct request *request, const struct traffic *traffic)
{
	struct table *objects = object_table(traffic);
	struct table *fields =
	    field_table(traffic, request->format == FORMAT_TEXT);
	struct answer *answer = answer_begin(request);

	answer_table(answer, "objects", NULL, objects);
	answer_table(answer, "rows", NULL, fields);
	answer_end(answer);
	table_free(objects);
	table_free(fields);
}

static int
run(const struct request *request)
{
	struct session *session = session_open_for_one_pass(request);
	struct traffic *traffic = traffic_new();

	analysis_run(session, &traffic->analysis);
	print_answer(request, traffic);
	if (traffic_accesses(traffic) == 0) {
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	} else {
		advise_on_objects(session->program);
		advise_on_coverage(
		    session->program, traffic->analysis.objects, "accesses");
		advise_on_fields(session->program);
	}
	traffic_free(traffic);
	session_close(session);
	return 0;
}

const struct command objects_command = {.name = "objects",
    .summary = "Which globals, frames, allocations and fields are used most?",
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
