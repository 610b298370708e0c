/* mttrace objects: which data is used most, and which parts of it? */
#include "cli/command.h"
#include "input/session.h"
#include "output/advice.h"
#include "output/answer.h"
#include "state/extent.h"
#include "state/keyed_records.h"
#include "state/object_map.h"

/* The index is MT_LOAD or MT_STORE. */
struct traffic {
	struct tally_key key;
	uint64_t accesses[2], bytes[2];
};

struct census {
	struct object_map *map;
	struct tally *by_field;
	void **last_by_site;
	uint64_t accesses;
};

static void
count_access(struct census *census, const struct mt_event *access)
{
	struct place place;

	object_map_find_access(census->map, access, &place);

	struct tally_key key = {NULL, place.object,
	    object_map_field(census->map, &place, access->size, access->site)};
	struct traffic *traffic = tally_find_near(
	    census->by_field, key, &census->last_by_site[access->site]);

	traffic->accesses[access->kind]++;
	traffic->bytes[access->kind] += access->size;
	census->accesses++;
}

static void
count_span(struct census *census, const struct span *span)
{
	object_map_begin(census->map, span->batch);
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event))
			object_map_apply(census->map, event);
		else if (span->passes[event->site])
			count_access(census, event);
		else
			object_map_learn(census->map, event);
	}
}

static struct tally *
sum_by_object(const struct tally *by_field)
{
	struct tally *by_object = tally_new(sizeof(struct traffic));

	for (unsigned n = 0; n < by_field->records->len; n++) {
		const struct traffic *part = by_field->records->pdata[n];
		struct traffic *sum = tally_find(
		    by_object, (struct tally_key){.object = part->key.object});

		for (int kind = MT_LOAD; kind <= MT_STORE; kind++) {
			sum->accesses[kind] += part->accesses[kind];
			sum->bytes[kind] += part->bytes[kind];
		}
	}
	return by_object;
}

#define TRAFFIC_COLUMNS                             \
	{"accesses", "accesses", COLUMN_COUNT},     \
	    {"share", "share", COLUMN_SHARE},       \
	    {"reads", "reads", COLUMN_COUNT},       \
	    {"writes", "writes", COLUMN_COUNT},     \
	    {"bytes_read", NULL, COLUMN_BYTES},     \
	{                                           \
		"bytes_written", NULL, COLUMN_BYTES \
	}

static void
add_traffic(struct table *table, const struct traffic *traffic, uint64_t total)
{
	uint64_t accesses =
	    traffic->accesses[MT_LOAD] + traffic->accesses[MT_STORE];

	table_number(table, accesses);
	table_ratio(table, accesses, total);
	table_number(table, traffic->accesses[MT_LOAD]);
	table_number(table, traffic->accesses[MT_STORE]);
	table_number(table, traffic->bytes[MT_LOAD]);
	table_number(table, traffic->bytes[MT_STORE]);
}

static void
add_number_if(struct table *table, bool is_known, uint64_t number)
{
	if (is_known)
		table_number(table, number);
	else
		table_blank(table);
}

static struct table *
object_table(const struct census *census)
{
	static const struct column columns[] = {TRAFFIC_COLUMNS,
	    {"size", "size", COLUMN_BYTES},
	    {"allocations", "blocks", COLUMN_COUNT},
	    {"kind", "kind", COLUMN_TEXT}, {"object", NULL, COLUMN_TEXT},
	    {NULL, "object", COLUMN_TEXT}, {"", NULL, COLUMN_PLACE}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct tally *by_object = sum_by_object(census->by_field);

	for (unsigned n = 0; n < by_object->records->len; n++) {
		const struct traffic *traffic = by_object->records->pdata[n];
		const struct object *object = traffic->key.object;

		add_traffic(table, traffic, census->accesses);
		add_number_if(
		    table, object->kind != OBJECT_UNKNOWN, object->bytes);
		add_number_if(
		    table, object->kind == OBJECT_HEAP, object->allocations);
		table_text(table, object_kind_name(object->kind));
		table_text(table, object->name);
		table_text(table, object->label);
		table_place(table, object->position);
	}
	tally_free(by_object);
	table_sort(table, "accesses");
	return table;
}

/* Text leaves out the rows that would only repeat an object's. */
static struct table *
field_table(const struct census *census, bool is_text)
{
	static const struct column columns[] = {TRAFFIC_COLUMNS,
	    {"field", "field", COLUMN_TEXT}, {"kind", NULL, COLUMN_TEXT},
	    {"object", NULL, COLUMN_TEXT}, {NULL, "in", COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	const GPtrArray *records = census->by_field->records;

	for (unsigned n = 0; n < records->len; n++) {
		const struct traffic *traffic = records->pdata[n];
		const struct object *object = traffic->key.object;
		const char *field = traffic->key.field;

		if (is_text && (field == NULL || field == object->name))
			continue;
		add_traffic(table, traffic, census->accesses);
		table_text(table, field != NULL ? field : "");
		table_text(table, object_kind_name(object->kind));
		table_text(table, object->name);
		table_text(table, object_brief(object));
	}
	table_sort(table, "accesses");
	return table;
}

static void
print_answer(const struct request *request, const struct census *census)
{
	struct table *objects = object_table(census);
	struct table *fields =
	    field_table(census, request->format == FORMAT_TEXT);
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
	struct session *session = session_open(request);
	const struct mt_program *program = session->program;
	struct census census = {object_map_new(program),
	    tally_new(sizeof(struct traffic)),
	    g_new0(void *, program->site_count), 0};
	struct span span;

	session_start(session, MT_WANT_ACCESSES | OBJECT_MAP_WANTS);
	while (session_next(session, &span))
		count_span(&census, &span);
	print_answer(request, &census);
	if (census.accesses == 0) {
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	} else {
		advise_on_objects(program);
		advise_on_fields(program);
	}
	g_free(census.last_by_site);
	tally_free(census.by_field);
	object_map_free(census.map);
	session_close(session);
	return 0;
}

const struct command objects_command = {.name = "objects",
    .summary = "Which globals, frames, allocations and fields are used most?",
    .options = (const struct command_option[]){{0}},
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
