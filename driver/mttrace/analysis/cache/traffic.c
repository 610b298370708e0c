#include "analysis/cache/traffic.h"

#include "state/maps/keyed_records.h"

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	(void)analysis;
	object_map_count(state, span);
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	object_map_end_count(state->objects);
	((struct traffic *)analysis)->objects = state->objects;
}

/* Returns NULL past the last. */
static const struct object_field *
nth_field(const struct traffic *traffic, size_t n)
{
	return traffic->objects != NULL ?
	    object_map_nth_field(traffic->objects, n) :
	    NULL;
}

static uint64_t
accesses_of(const struct object_field *data)
{
	return data->counted[MT_LOAD].accesses +
	    data->counted[MT_STORE].accesses;
}

uint64_t
traffic_accesses(const struct traffic *traffic)
{
	const struct object_field *data;
	uint64_t count = 0;

	for (size_t n = 0; (data = nth_field(traffic, n)) != NULL; n++)
		count += accesses_of(data);
	return count;
}

struct traffic *
traffic_new(void)
{
	static const struct analysis_methods methods = {
	    .take = take, .end_process = end_process};
	struct traffic *traffic = g_new(struct traffic, 1);

	*traffic = (struct traffic){.analysis = {.methods = &methods,
					.events = MT_WANT_ACCESSES,
					.state = STATE_OBJECTS,
					.moves_state = true}};
	return traffic;
}

void
traffic_free(struct traffic *traffic)
{
	g_free(traffic);
}

GArray *
traffic_rows(const struct traffic *traffic, bool by_field)
{
	struct sum {
		struct record_key key;
		unsigned place; /* In `rows`, from 1. */
	} *sum;
	struct keyed_records *sums = records_new(sizeof(*sum));
	GArray *rows = g_array_new(false, true, sizeof(struct traffic_row));
	const struct object_field *part;

	for (size_t n = 0; (part = nth_field(traffic, n)) != NULL; n++) {
		const char *field = by_field ? part->field : NULL;
		struct traffic_row *row;

		if (accesses_of(part) == 0)
			continue;
		sum = records_find(
		    sums, (struct record_key){NULL, part->object, field});
		if (sum->place == 0)
			sum->place = g_array_set_size(rows, rows->len + 1)->len;
		row = &g_array_index(rows, struct traffic_row, sum->place - 1);
		row->object = part->object;
		row->field = field;
		for (int kind = MT_LOAD; kind <= MT_STORE; kind++) {
			row->accesses[kind] += part->counted[kind].accesses;
			row->bytes[kind] += part->counted[kind].bytes;
		}
	}
	records_free(sums);
	return rows;
}
