#include "analysis/compare/run_costs.h"

#include "state/calls/own_code.h"
#include "state/extent.h"
#include "state/instructions.h"
#include "state/maps/keyed_records.h"

#define BIT(measure) (1u << (measure))
#define MISS_MEASURES (BIT(MEASURE_L1_MISSES) | BIT(MEASURE_LLC_MISSES))
#define BY_CALL_PATH (MISS_BY_CALLER | MISS_BY_STACK)

/* Its key is a site, an object, and a field's name. */
struct data_record {
	struct record_key key;
	uint64_t count;
};

/* The analysis counts accesses and allocations by object and field. */
struct reader {
	struct analysis analysis;
	struct run_costs *run;
	unsigned keys;
	struct keyed_records *records;
	void **last_by_site;
};

unsigned
measures_recorded(const struct mt_program *program)
{
	unsigned measures = 0;

	if (instructions_are_known(program))
		measures |= BIT(MEASURE_INSTRUCTIONS);
	if (program->kinds & MT_TRACE_MEM)
		measures |= BIT(MEASURE_ACCESSES) | MISS_MEASURES;
	if (program->kinds & (MT_TRACE_BRANCH | MT_TRACE_COUNTS))
		measures |= BIT(MEASURE_BRANCHES);
	if (program->kinds & MT_TRACE_ALLOC)
		measures |= BIT(MEASURE_ALLOCATIONS);
	return measures;
}

unsigned
measures_by(unsigned keys)
{
	if (keys & BY_CALL_PATH)
		return MISS_MEASURES;
	if (keys & MISS_BY_FIELD)
		return MISS_MEASURES | BIT(MEASURE_ACCESSES);
	if (keys & MISS_BY_OBJECT)
		return MISS_MEASURES | BIT(MEASURE_ACCESSES) |
		    BIT(MEASURE_ALLOCATIONS);
	return BIT(MEASURE_COUNT) - 1;
}

static void
add_cost(struct reader *reader, struct cost_place place, enum measure measure,
    uint64_t amount)
{
	struct placed_cost cost = {place, measure, amount};

	if (amount == 0 || (measures_by(reader->keys) & BIT(measure)) == 0)
		return;
	if ((reader->keys & MISS_BY_CODE) == 0)
		cost.place.position = NULL;
	else if (reader->keys & MISS_IN_OWN_CODE &&
	    position_in_own_code(place.position) != NULL)
		cost.place.position = position_in_own_code(place.position);
	g_array_append_val(reader->run->costs, cost);
}

/* Returns MEASURE_COUNT for a site whose events count towards none. */
static enum measure
measure_of(const struct mt_site *site)
{
	if (site->kind == MT_LOAD || site->kind == MT_STORE)
		return MEASURE_ACCESSES;
	if (site->kind == MT_BRANCH)
		return MEASURE_BRANCHES;
	return site->kind == MT_ALLOC ? MEASURE_ALLOCATIONS : MEASURE_COUNT;
}

static struct record_key
data_key(struct reader *reader, const struct mt_event *event,
    struct object_map *objects)
{
	struct record_key key = {
	    .code = reader->run->program->sites[event->site]};
	const struct object_field *data;
	struct place block;

	if (!is_access(event)) {
		object_map_find(objects, event->address, &block);
		key.data = block.object;
		return key;
	}
	data = object_map_resolve(objects, event);
	key.data = data->object;
	key.detail =
	    reader->keys & MISS_BY_FIELD ? object_field_name(data) : NULL;
	return key;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct reader *reader = (struct reader *)analysis;

	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];
		struct data_record *record;

		if (!span->passes[event->site] ||
		    (MT_WANT(event->kind) & analysis->events) == 0)
			continue;
		record = records_find_near(reader->records,
		    data_key(reader, event, state->objects),
		    &reader->last_by_site[event->site]);
		record->count++;
	}
}

static void
add_data_records(struct reader *reader)
{
	for (size_t i = 0; i < reader->records->records->len; i++) {
		const struct data_record *record =
		    reader->records->records->pdata[i];
		const struct mt_site *site = record->key.code;

		add_cost(reader,
		    (struct cost_place){.position = site->position,
			.object = record->key.data,
			.field = record->key.detail},
		    measure_of(site), record->count);
	}
}

static void
add_misses(struct reader *reader, const struct misses *misses, unsigned keys)
{
	g_autoptr(GArray) rows = misses_rows(misses, keys);
	struct miss_counts total = misses_total(misses);

	reader->run->total.of[MEASURE_L1_MISSES] = miss_count(&total, CACHE_L1);
	reader->run->total.of[MEASURE_LLC_MISSES] =
	    miss_count(&total, CACHE_LLC);
	for (size_t i = 0; i < rows->len; i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);
		struct cost_place place = {row->position, row->context,
		    row->site, row->object, row->field};

		add_cost(reader, place, MEASURE_L1_MISSES,
		    miss_count(&row->counts, CACHE_L1));
		add_cost(reader, place, MEASURE_LLC_MISSES,
		    miss_count(&row->counts, CACHE_LLC));
	}
}

/*
 * A row by field also gets its object, since a field with no name is called
 * after that. Rows by site leave the choice of a line to add_cost().
 */
static void
read_events(struct reader *reader, struct session *session,
    const struct cache_geometry geometry[CACHE_LEVELS])
{
	unsigned keys = reader->keys;
	bool counts_data = keys & MISS_BY_DATA && (keys & BY_CALL_PATH) == 0;
	struct misses *misses;

	if (keys & MISS_BY_FIELD)
		keys |= MISS_BY_OBJECT;
	if ((keys & BY_CALL_PATH) == 0)
		keys = (keys & MISS_BY_DATA) | MISS_BY_SITE;
	misses = misses_new(session->program, geometry, keys);
	analyses_run(session,
	    (struct analysis *[]){misses_analysis(misses),
		counts_data ? &reader->analysis : NULL, NULL});
	add_misses(reader, misses, keys);
	add_data_records(reader);
	misses_free(misses);
}

static void
add_instructions(void *data, const struct mt_position *position, uint64_t count)
{
	struct reader *reader = data;

	reader->run->total.of[MEASURE_INSTRUCTIONS] += count;
	add_cost(reader, (struct cost_place){.position = position},
	    MEASURE_INSTRUCTIONS, count);
}

static void
add_tally(struct reader *reader, const struct session *session)
{
	struct run_costs *run = reader->run;

	instructions_visit(session, run->tally, add_instructions, reader);
	for (size_t i = 1; i < run->program->site_count; i++) {
		const struct mt_site *site = run->program->sites[i];
		enum measure measure = measure_of(site);

		if (measure == MEASURE_COUNT || !session->site_passes[i])
			continue;
		run->total.of[measure] += run->tally[i];
		if ((reader->keys & MISS_BY_DATA) == 0)
			add_cost(reader,
			    (struct cost_place){.position = site->position},
			    measure, run->tally[i]);
	}
}

struct run_costs *
run_costs_new(struct session *session,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	static const struct analysis_methods methods = {.take = take};
	const struct mt_program *program = session->program;
	struct run_costs *run = g_new0(struct run_costs, 1);
	struct reader reader = {
	    .analysis = {.methods = &methods,
		.events = MT_WANT_ACCESSES | MT_WANT(MT_ALLOC),
		.state = STATE_OBJECTS},
	    .run = run,
	    .keys = keys,
	    .records = records_new(sizeof(struct data_record)),
	    .last_by_site = g_new0(void *, site_capacity(program))};

	run->program = program;
	run->costs = g_array_new(false, false, sizeof(struct placed_cost));
	if (program->kinds & (MT_TRACE_MEM | MT_TRACE_ALLOC))
		read_events(&reader, session, geometry);
	run->tally = session_tally(session);
	add_tally(&reader, session);
	run->is_complete = session_is_complete(session);
	records_free(reader.records);
	g_free(reader.last_by_site);
	return run;
}

void
run_costs_free(struct run_costs *run)
{
	g_array_unref(run->costs);
	g_free(run->tally);
	g_free(run);
}
