#include "model/misses.h"

#include "model/extent.h"
#include "model/sieve.h"
#include "model/tally.h"

enum { MOST_TOUCHES = 4096 };

struct record {
	struct tally_key key;
	struct miss_counts counts;
};

struct misses {
	const struct mt_program *program;
	unsigned keys;
	struct caches *caches;
	const bool *site_passes;
	struct miss_counts *by_site;	/* But for the accesses, which are: */
	uint64_t *touched, *unselected; /* By site, whether or not it passes. */

	/* With MISS_BY_DATA. The code of a record is its struct mt_site. */
	struct object_map *map;
	struct tally *by_data;
	void **last_by_site;

	/* Of the span that is being added. */
	const struct span *span;
	const struct cache *cache;
	size_t applied; /* So many of its events are in the map. */
	struct touch touches[MOST_TOUCHES];
	struct miss_counts *of_data[MOST_TOUCHES]; /* By a touch's rank. */
};

struct misses *
misses_new(const struct session *session,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	const struct mt_program *program = session->program;
	struct misses *misses = g_new0(struct misses, 1);

	misses->program = program;
	misses->keys = keys;
	misses->site_passes = session->site_passes;
	misses->touched = g_new0(uint64_t, program->site_count);
	misses->unselected = g_new0(uint64_t, program->site_count);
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
	g_free(misses->touched);
	g_free(misses->unselected);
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

	object_map_find_access(misses->map, access, &place);

	struct tally_key key = {
	    misses->program->sites[access->site], place.object, NULL};

	if ((misses->keys & MISS_BY_FIELD) != 0)
		key.field = object_map_field(
		    misses->map, &place, access->size, access->site);

	struct record *record = tally_find_near(
	    misses->by_data, key, &misses->last_by_site[access->site]);

	return &record->counts;
}

static void
apply_before(struct misses *misses, size_t end)
{
	const struct mt_event *events = misses->span->events;

	for (size_t i = misses->applied; i < end; i++)
		if (!is_access(&events[i]))
			object_map_apply(misses->map, &events[i]);
	misses->applied = end;
}

static void
find_data(struct misses *misses, size_t count)
{
	const struct span *span = misses->span;

	for (size_t i = 0; i < count; i++) {
		struct touch *touch = &misses->touches[i];
		const struct mt_event *access = &span->events[touch->event];

		apply_before(misses, touch->event);
		touch->rank = i;
		if (span->passes[access->site])
			misses->of_data[i] = counts_of_data(misses, access);
	}
}

static void
count_misses(struct misses *misses, unsigned level, size_t count)
{
	const struct span *span = misses->span;

	for (size_t i = 0; i < count; i++) {
		const struct touch *touch = &misses->touches[i];
		const struct mt_event *access = &span->events[touch->event];

		if (!span->passes[access->site])
			continue;
		misses->by_site[access->site].misses[level][access->kind]++;
		if (misses->map != NULL)
			misses->of_data[touch->rank]
			    ->misses[level][access->kind]++;
	}
}

/* Sends the first `count` touches down through the levels. */
static void
flush(struct misses *misses, size_t count)
{
	for (unsigned level = 0; level < CACHE_LEVELS; level++) {
		count = level_sift(
		    &misses->cache->levels[level], misses->touches, count);
		if (level == CACHE_L1 && misses->map != NULL)
			find_data(misses, count);
		count_misses(misses, level, count);
	}
}

static void
add_long_access(struct misses *misses, size_t event, const struct sieve *sieve)
{
	const struct mt_event *access = &misses->span->events[event];
	struct extent extent = extent_of(access, sieve->shift);
	uint64_t address = access->address;

	sieve->touched[access->site] += extent.last - extent.first + 1;
	for (uint64_t line = extent.first; line <= extent.last;) {
		size_t count = 0;

		for (; line <= extent.last && count < MOST_TOUCHES; count++) {
			misses->touches[count] =
			    (struct touch){.address = address, .event = event};
			address = ++line << sieve->shift;
		}
		flush(misses, count);
	}
}

static void
add_accesses(struct misses *misses, const struct span *span)
{
	struct sieve sieve = {.events = span->events,
	    .touched = span->selected ? misses->touched : misses->unselected};

	for (size_t first = 0; first < span->count;) {
		size_t end = MIN(first + MOST_TOUCHES / 2, span->count), count;

		sieve_reset(&sieve, &misses->cache->levels[CACHE_L1]);
		first = sieve_run(&sieve, first, end, misses->touches, &count);
		flush(misses, count);
		if (first < end)
			add_long_access(misses, first++, &sieve);
	}
}

void
misses_add(struct misses *misses, const struct span *span)
{
	misses->span = span;
	misses->cache = caches_find(misses->caches, span->batch);
	misses->applied = 0;
	if (misses->map != NULL)
		object_map_begin(misses->map, span->batch);
	add_accesses(misses, span);
	if (misses->map != NULL)
		apply_before(misses, span->count);
}

static struct miss_counts
counts_of_site(const struct misses *misses, size_t site)
{
	struct miss_counts counts = misses->by_site[site];

	if (misses->site_passes[site] && misses->touched[site] != 0)
		counts.accesses[misses->program->sites[site]->kind] =
		    misses->touched[site];
	return counts;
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

	for (size_t site = 0; site < misses->program->site_count; site++) {
		struct miss_counts counts = counts_of_site(misses, site);

		add_counts(&total, &counts);
	}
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
		    counts_of_site(misses, site)};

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
