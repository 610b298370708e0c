#include "analysis/cache/traffic.h"

#include "state/extent.h"
#include "state/keyed_records.h"

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct traffic *traffic = (struct traffic *)analysis;

	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *access = &span->events[i];
		const struct object_field *data;
		struct traffic_row *row;

		if (!is_access(access))
			continue;
		/* The map learns types from accesses that do not pass, too. */
		data = object_map_resolve(state->objects, access);
		if (!span->passes[access->site])
			continue;
		if (data->index >= traffic->rows->len)
			g_array_set_size(traffic->rows, data->index + 1);
		row = &g_array_index(
		    traffic->rows, struct traffic_row, data->index);
		row->object = data->object;
		row->field = data->field;
		row->accesses[access->kind]++;
		row->bytes[access->kind] += access->size;
		traffic->accesses++;
	}
}

struct traffic *
traffic_new(void)
{
	static const struct analysis_methods methods = {.take = take};
	struct traffic *traffic = g_new(struct traffic, 1);

	*traffic = (struct traffic){.analysis = {.methods = &methods,
					.events = MT_WANT_ACCESSES,
					.state = STATE_OBJECTS},
	    .rows = g_array_new(false, true, sizeof(struct traffic_row))};
	return traffic;
}

void
traffic_free(struct traffic *traffic)
{
	g_array_unref(traffic->rows);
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

	for (unsigned n = 0; n < traffic->rows->len; n++) {
		const struct traffic_row *part =
		    &g_array_index(traffic->rows, struct traffic_row, n);
		const char *field = by_field ? part->field : NULL;
		struct traffic_row *row;

		if (part->object == NULL)
			continue;
		sum = records_find(
		    sums, (struct record_key){NULL, part->object, field});
		if (sum->place == 0)
			sum->place = g_array_set_size(rows, rows->len + 1)->len;
		row = &g_array_index(rows, struct traffic_row, sum->place - 1);
		row->object = part->object;
		row->field = field;
		for (int kind = MT_LOAD; kind <= MT_STORE; kind++) {
			row->accesses[kind] += part->accesses[kind];
			row->bytes[kind] += part->bytes[kind];
		}
	}
	records_free(sums);
	return rows;
}
