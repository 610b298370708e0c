#include "model/misses.h"

#include "model/extent.h"
#include "model/tally.h"

struct record {
	struct tally_key key;
	struct miss_counts counts;
};

struct misses {
	const struct mt_program *program;
	unsigned keys;
	struct caches *caches;
	struct miss_counts *by_site;

	/* With MISS_BY_DATA. The code of a record is its struct mt_site. */
	struct object_map *map;
	struct tally *by_data;
	void **last_by_site;
};

struct misses *
misses_new(const struct mt_program *program,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	struct misses *misses = g_new0(struct misses, 1);

	misses->program = program;
	misses->keys = keys;
	misses->caches = caches_new(geometry);
	misses->by_site = g_new0(struct miss_counts, program->site_count);
	if ((keys & MISS_BY_DATA) != 0) {
		misses->map = object_map_new(program);
		misses->by_data = tally_new(sizeof(struct record));
		misses->last_by_site = g_new0(void *, program->site_count);
	}
	return misses;
}

void
misses_free(struct misses *misses)
{
	g_clear_pointer(&misses->map, object_map_free);
	g_clear_pointer(&misses->by_data, tally_free);
	g_free(misses->last_by_site);
	g_free(misses->by_site);
	caches_free(misses->caches);
	g_free(misses);
}

unsigned
misses_wanted(const struct misses *misses)
{
	return MT_WANT_ACCESSES | (misses->map != NULL ? OBJECT_MAP_WANTS : 0);
}

static struct miss_counts *
counts_of_data(struct misses *misses, const struct mt_event *access)
{
	struct place place;

	object_map_find(misses->map, access->address, &place);

	struct tally_key key = {
	    misses->program->sites[access->site], place.object, NULL};

	if ((misses->keys & MISS_BY_FIELD) != 0)
		key.field = object_map_field(
		    misses->map, &place, access->size, access->site);

	struct record *record = tally_find_near(
	    misses->by_data, key, &misses->last_by_site[access->site]);

	return &record->counts;
}

static inline void
count_miss(struct miss_counts *counts, unsigned kind, unsigned found_at)
{
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		counts->misses[level][kind] += level < found_at;
}

/* What follows a miss in the first level. */
static __attribute__((noinline)) void
miss(struct misses *misses, const struct span *span, const struct cache *cache,
    const struct mt_event *access, uint64_t line)
{
	uint64_t address =
	    MAX(access->address, line << cache->levels[CACHE_L1].shift);
	unsigned found_at = cache_touch(cache, CACHE_L2, address);

	if (!span->passes[access->site])
		return;
	count_miss(&misses->by_site[access->site], access->kind, found_at);
	if (misses->map != NULL)
		count_miss(
		    counts_of_data(misses, access), access->kind, found_at);
}

static __attribute__((noinline)) void
add_long_access(struct misses *misses, const struct span *span,
    const struct cache *cache, const struct mt_event *access)
{
	const struct cache_level *first = &cache->levels[CACHE_L1];
	struct extent extent = extent_of(access, first->shift);

	if (span->passes[access->site])
		misses->by_site[access->site].accesses[access->kind] +=
		    extent.last - extent.first + 1;
	for (uint64_t line = extent.first; line <= extent.last; line++)
		if (!cache_level_touch(first, line))
			miss(misses, span, cache, access, line);
}

void
misses_add(struct misses *misses, const struct span *span)
{
	const struct cache *cache = caches_find(misses->caches, span->batch);
	/* Copies, which no store to a tag or a count can be thought to change.
	 */
	const struct cache_level first = cache->levels[CACHE_L1];
	const struct mt_event *end = span->events + span->count;
	struct miss_counts *by_site = misses->by_site;
	const bool *passes = span->passes;
	uint64_t line_size = UINT64_C(1) << first.shift;

	if (misses->map != NULL)
		object_map_begin(misses->map, span->batch);
	for (const struct mt_event *event = span->events; event < end;
	    event++) {
		uint64_t line = event->address >> first.shift;

		if (!is_access(event)) {
			if (misses->map != NULL)
				object_map_apply(misses->map, event);
		} else if (event->size >
		    line_size - (event->address & (line_size - 1))) {
			add_long_access(misses, span, cache, event);
		} else {
			by_site[event->site].accesses[event->kind] +=
			    passes[event->site];
			if (!cache_level_touch(&first, line))
				miss(misses, span, cache, event, line);
		}
	}
}

static void
add_counts(struct miss_counts *sum, const struct miss_counts *counts)
{
	for (int kind = MT_LOAD; kind <= MT_STORE; kind++) {
		sum->accesses[kind] += counts->accesses[kind];
		for (int level = 0; level < CACHE_LEVELS; level++)
			sum->misses[level][kind] += counts->misses[level][kind];
	}
}

struct miss_counts
misses_total(const struct misses *misses)
{
	struct miss_counts total = {0};

	for (size_t site = 0; site < misses->program->site_count; site++)
		add_counts(&total, &misses->by_site[site]);
	return total;
}

struct merged {
	struct tally_key key;
	struct miss_row row;
};

/* Adds a record to the row that `keys` put it in. */
static void
merge(struct tally *rows, unsigned keys, const struct record *record)
{
	const struct mt_site *site = record->key.code;
	struct tally_key key = {0};

	if ((keys & MISS_BY_CODE) != 0)
		key.code = position_key(site->position,
		    (keys & MISS_BY_LINE) != 0 ? GROUP_BY_LINE :
						 GROUP_BY_FUNCTION);
	if ((keys & MISS_BY_OBJECT) != 0)
		key.object = record->key.object;
	if ((keys & MISS_BY_FIELD) != 0)
		key.field = record->key.field != NULL ?
		    record->key.field :
		    object_brief(record->key.object);

	struct miss_row *row = &((struct merged *)tally_find(rows, key))->row;

	if (key.code != NULL)
		row->position = site->position;
	row->object = key.object;
	row->field = key.field;
	add_counts(&row->counts, &record->counts);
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

static void
merge_sites(const struct misses *misses, struct tally *rows, unsigned keys)
{
	for (size_t site = 0; site < misses->program->site_count; site++) {
		struct record record = {{.code = misses->program->sites[site]},
		    misses->by_site[site]};

		if (record.counts.accesses[MT_LOAD] != 0 ||
		    record.counts.accesses[MT_STORE] != 0)
			merge(rows, keys, &record);
	}
}

GArray *
misses_rows(const struct misses *misses, unsigned keys)
{
	struct tally *merged = tally_new(sizeof(struct merged));
	GArray *rows = g_array_new(false, false, sizeof(struct miss_row));

	if ((keys & MISS_BY_DATA) == 0)
		merge_sites(misses, merged, keys);
	else
		for (unsigned n = 0; n < misses->by_data->records->len; n++)
			merge(merged, keys, misses->by_data->records->pdata[n]);
	for (unsigned n = 0; n < merged->records->len; n++)
		g_array_append_val(
		    rows, ((struct merged *)merged->records->pdata[n])->row);
	tally_free(merged);
	g_array_sort(rows, compare_rows);
	return rows;
}
