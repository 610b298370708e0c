/*
 * A scan counts every access and drops those that repeat a line. The few that
 * are left go through the caches in order, and only those that miss are named.
 */
#include "analysis/cache/misses.h"

#include "analysis/cache/repeat_filter.h"
#include "input/site_groups.h"
#include "state/extent.h"
#include "state/keyed_records.h"

/* Its key is a struct mt_site and, with MISS_BY_DATA, a struct object_field. */
struct record {
	struct record_key key;
	struct miss_counts counts;
};

struct misses {
	struct analysis analysis;
	const struct mt_program *program;
	struct cache_geometry first_level;
	struct caches *caches;
	struct keyed_records *records;
	void **last_by_site;
	uint64_t *touches; /* By site. */
};

struct part {
	const struct cache_geometry *first_level;
	struct repeat_filter filter;
	uint32_t thread; /* Whose accesses the filter has seen, or 0. */
	uint64_t touches[];
};

static void *
new_part(const struct analysis *analysis)
{
	const struct misses *misses = (const struct misses *)analysis;
	struct part *part = g_malloc0(
	    sizeof(*part) + site_capacity(misses->program) * sizeof(uint64_t));

	part->first_level = &misses->first_level;
	return part;
}

static void
scan(void *data, const struct span *span, uint64_t *picks)
{
	struct part *part = data;

	if (part->thread != span->batch->thread)
		repeat_filter_reset(&part->filter, part->first_level);
	part->thread = span->batch->thread;
	repeat_filter_scan(&part->filter, span, part->touches, picks);
}

static void
merge(struct analysis *analysis, void *part)
{
	(void)analysis;
	((struct part *)part)->thread = 0;
}

static void
end_part(struct analysis *analysis, void *data)
{
	struct misses *misses = (struct misses *)analysis;
	struct part *part = data;

	for (size_t site = 0; site < misses->program->site_count; site++)
		misses->touches[site] += part->touches[site];
	g_free(part);
}

static struct miss_counts *
counts_of(
    struct misses *misses, const struct mt_event *access, struct state *state)
{
	struct record_key key = {.code = misses->program->sites[access->site]};
	struct record *record;

	if (misses->analysis.state & STATE_OBJECTS)
		key.data = object_map_resolve(state->objects, access);
	record = records_find_near(
	    misses->records, key, &misses->last_by_site[access->site]);
	return &record->counts;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct misses *misses = (struct misses *)analysis;
	struct cache *cache = caches_find(
	    misses->caches, span->batch->process, span->batch->thread);
	unsigned shift = cache->levels[CACHE_L1].shift;

	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *access = &span->events[i];
		uint64_t address = access->address;
		struct extent extent = extent_of(access, shift);
		struct miss_counts *counts = NULL;

		for (; extent.first <= extent.last;
		    address = ++extent.first << shift) {
			unsigned missed = cache_touch(cache, address);

			if (missed == 0 || !span->passes[access->site])
				continue;
			if (counts == NULL)
				counts = counts_of(misses, access, state);
			for (unsigned n = 0; n < CACHE_LEVELS; n++)
				counts->misses[n][access->kind] += n < missed;
		}
	}
}

struct misses *
misses_new(const struct mt_program *program,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	static const struct analysis_methods methods = {.take = take,
	    .scan = scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part};
	struct misses *misses = g_new(struct misses, 1);

	*misses = (struct misses){
	    .analysis = {.methods = &methods,
		.events = MT_WANT_ACCESSES,
		.state = keys & MISS_BY_DATA ? STATE_OBJECTS : 0},
	    .program = program,
	    .first_level = geometry[CACHE_L1],
	    .caches = caches_new(geometry),
	    .records = records_new(sizeof(struct record)),
	    .last_by_site = g_new0(void *, site_capacity(program)),
	    .touches = g_new0(uint64_t, site_capacity(program))};
	return misses;
}

void
misses_free(struct misses *misses)
{
	caches_free(misses->caches);
	records_free(misses->records);
	g_free(misses->last_by_site);
	g_free(misses->touches);
	g_free(misses);
}

struct analysis *
misses_analysis(struct misses *misses)
{
	return &misses->analysis;
}

/* Its key is a position_key(), a struct object and a field's name. */
struct row_record {
	struct record_key key;
	struct miss_row row;
};

/* Adds a record to the row that `keys` put it in. */
static void
add_to_row(
    struct keyed_records *rows, unsigned keys, const struct record *record)
{
	const struct mt_site *site = record->key.code;
	const struct object_field *data = record->key.data;
	struct record_key key = {0};
	struct miss_row *row;

	if (keys & MISS_BY_CODE)
		key.code = position_key(site->position,
		    keys & MISS_BY_LINE ? GROUP_BY_LINE : GROUP_BY_FUNCTION);
	if (keys & MISS_BY_OBJECT)
		key.data = data->object;
	if (keys & MISS_BY_FIELD)
		key.detail = object_field_name(data);
	row = &((struct row_record *)records_find(rows, key))->row;
	if (key.code != NULL)
		row->position = site->position;
	row->object = key.data;
	row->field = key.detail;
	for (int kind = MT_LOAD; kind <= MT_STORE; kind++) {
		row->counts.accesses[kind] += record->counts.accesses[kind];
		for (int level = 0; level < CACHE_LEVELS; level++)
			row->counts.misses[level][kind] +=
			    record->counts.misses[level][kind];
	}
}

static void
add_accesses(
    struct keyed_records *rows, unsigned keys, const struct misses *misses)
{
	for (size_t n = 0; n < misses->program->site_count; n++) {
		struct record record = {.key.code = misses->program->sites[n]};

		if (misses->touches[n] == 0)
			continue;
		record.counts
		    .accesses[misses->program->sites[n]->kind == MT_STORE] =
		    misses->touches[n];
		add_to_row(rows, keys, &record);
	}
}

static int
compare_rows(const void *left, const void *right)
{
	const struct miss_row *a = left, *b = right;

	for (unsigned level = 0; level < CACHE_LEVELS; level++) {
		uint64_t x = miss_count(&a->counts, level);
		uint64_t y = miss_count(&b->counts, level);

		if (x != y)
			return x < y ? 1 : -1;
	}
	return 0;
}

GArray *
misses_rows(const struct misses *misses, unsigned keys)
{
	struct keyed_records *table = records_new(sizeof(struct row_record));
	GArray *rows = g_array_new(false, false, sizeof(struct miss_row));

	if ((keys & MISS_BY_DATA) == 0)
		add_accesses(table, keys, misses);
	for (unsigned n = 0; n < misses->records->records->len; n++)
		add_to_row(table, keys, misses->records->records->pdata[n]);
	for (unsigned n = 0; n < table->records->len; n++)
		g_array_append_val(
		    rows, ((struct row_record *)table->records->pdata[n])->row);
	records_free(table);
	g_array_sort(rows, compare_rows);
	return rows;
}

struct miss_counts
misses_total(const struct misses *misses)
{
	g_autoptr(GArray) rows = misses_rows(misses, 0);

	return rows->len != 0 ? g_array_index(rows, struct miss_row, 0).counts :
				(struct miss_counts){0};
}
