#include "analysis/cache/misses.h"

#include "analysis/cache/repeat_filter.h"
#include "base/work_queue.h"
#include "state/extent.h"
#include "state/keyed_records.h"

/*
 * The sieve fills loads, which go down through the levels in another thread.
 * Small loads are not worth passing, and naming data takes a load's events.
 */
enum { LOADS = 4, LOAD_SIZE = 16384, LEAST_PASSED = 2048, LEAST_ROOM = 512 };

struct owner {
	const struct mt_process *process;
	uint32_t thread;
	bool selected;
};

struct load {
	struct owner owner;
	size_t count;
	struct touch touches[LOAD_SIZE];
};

struct record {
	struct tally_key key;
	struct miss_counts counts;
};

struct misses {
	const struct mt_program *program;
	unsigned keys;
	struct cache_geometry first_level;
	struct caches *caches;
	const bool *site_passes;

	/* By site, whether or not it passes. */
	uint64_t *touched, *unselected, *missed[CACHE_LEVELS];

	/* With MISS_BY_DATA. The code of a record is its struct mt_site. */
	struct object_map *map;
	struct tally *by_data;
	void **last_by_site;
	const struct span *span;
	size_t applied;	    /* So many of the span's events are in the map. */
	GPtrArray *of_data; /* By event: a struct miss_counts, if it missed. */

	struct relay *relay;
	struct load loads[LOADS], *load;
	struct sieve sieve;
};

static void descend(void *item, void *context);

struct misses *
misses_new(const struct session *session,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	const struct mt_program *program = session->program;
	struct misses *misses = g_new0(struct misses, 1);

	misses->program = program;
	misses->keys = keys;
	misses->first_level = geometry[CACHE_L1];
	misses->caches = caches_new(geometry);
	misses->site_passes = session->site_passes;
	misses->touched = g_new0(uint64_t, program->site_count);
	misses->unselected = g_new0(uint64_t, program->site_count);
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		misses->missed[level] = g_new0(uint64_t, program->site_count);
	if ((keys & MISS_BY_DATA) != 0) {
		misses->map = object_map_new(program);
		misses->by_data = tally_new(sizeof(struct record));
		misses->last_by_site = g_new0(void *, program->site_count);
		misses->of_data = g_ptr_array_new();
	}
	misses->relay = relay_new(descend, misses);
	misses->load = misses->loads;
	misses->sieve.next = misses->load->touches;
	return misses;
}

void
misses_free(struct misses *misses)
{
	relay_free(misses->relay);
	g_clear_pointer(&misses->map, object_map_free);
	g_clear_pointer(&misses->by_data, tally_free);
	g_clear_pointer(&misses->of_data, g_ptr_array_unref);
	g_free(misses->last_by_site);
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		g_free(misses->missed[level]);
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
count_by_data(struct misses *misses, unsigned level, const struct load *load)
{
	for (size_t i = 0; i < load->count; i++) {
		uint32_t event = load->touches[i].event;
		const struct mt_event *access = &misses->span->events[event];
		void **counts = &misses->of_data->pdata[event];

		if (!misses->site_passes[access->site])
			continue;
		if (level == CACHE_L1) {
			apply_before(misses, event);
			*counts = counts_of_data(misses, access);
		}
		((struct miss_counts *)*counts)->misses[level][access->kind]++;
	}
}

static void
count_by_site(uint64_t *restrict missed, const struct load *load)
{
	for (size_t i = 0; i < load->count; i++)
		missed[load->touches[i].site]++;
}

static void
descend(void *item, void *context)
{
	struct load *load = item;
	struct misses *misses = context;
	const struct cache *cache = caches_find(
	    misses->caches, load->owner.process, load->owner.thread);

	for (unsigned level = 0; level < CACHE_LEVELS; level++) {
		load->count = level_sift(
		    &cache->levels[level], load->touches, load->count);
		if (!load->owner.selected)
			continue;
		count_by_site(misses->missed[level], load);
		if (misses->map != NULL)
			count_by_data(misses, level, load);
	}
}

/* Sends off the load, and begins another with the same owner. */
static void
flush(struct misses *misses)
{
	struct load *load = misses->load;

	load->count = misses->sieve.next - load->touches;
	if (load->count >= LEAST_PASSED && misses->map == NULL) {
		relay_pass(misses->relay, load);
		relay_wait(misses->relay, LOADS - 1);
		misses->load =
		    &misses->loads[(load - misses->loads + 1) % LOADS];
		misses->load->owner = load->owner;
	} else if (load->count != 0) {
		relay_wait(misses->relay, 0);
		descend(load, misses);
	}
	misses->sieve.next = misses->load->touches;
}

/* Returns how many more touches fit. */
static size_t
make_room(struct misses *misses)
{
	if (misses->sieve.next - misses->load->touches > LOAD_SIZE - LEAST_ROOM)
		flush(misses);
	return misses->load->touches + LOAD_SIZE - misses->sieve.next;
}

static void
add_long_access(struct misses *misses, const struct span *span, size_t event)
{
	const struct mt_event *access = &span->events[event];
	struct extent extent = extent_of(access, misses->sieve.shift);
	struct touch touch = {access->address, access->site, event};

	for (uint64_t line = extent.first; line <= extent.last;) {
		make_room(misses);
		sieve_touch(&misses->sieve, touch);
		touch.address = ++line << misses->sieve.shift;
	}
}

static void
take_owner(struct misses *misses, const struct span *span)
{
	const struct owner *owner = &misses->load->owner;

	if (owner->process == span->batch->process &&
	    owner->thread == span->batch->thread &&
	    owner->selected == span->selected)
		return;
	flush(misses);
	misses->load->owner = (struct owner){
	    span->batch->process, span->batch->thread, span->selected};
	misses->sieve.touched =
	    span->selected ? misses->touched : misses->unselected;
	sieve_reset(&misses->sieve, &misses->first_level);
}

static void
add_accesses(struct misses *misses, const struct span *span)
{
	for (size_t first = 0; first < span->count;) {
		size_t most = make_room(misses) / 2;
		size_t end = MIN(first + most, span->count);

		first = sieve_run(&misses->sieve, span->events, first, end);
		if (first < end)
			add_long_access(misses, span, first++);
	}
}

static void
add_with_data(struct misses *misses, const struct span *span)
{
	misses->span = span;
	misses->applied = 0;
	if (misses->of_data->len < span->count)
		g_ptr_array_set_size(misses->of_data, (int)span->count);
	object_map_begin(misses->map, span->batch);
	add_accesses(misses, span);
	flush(misses);
	apply_before(misses, span->count);
}

void
misses_add(struct misses *misses, const struct span *span)
{
	take_owner(misses, span);
	if (misses->map != NULL)
		add_with_data(misses, span);
	else
		add_accesses(misses, span);
}

void
misses_finish(struct misses *misses)
{
	flush(misses);
	relay_wait(misses->relay, 0);
}

static struct miss_counts
counts_of_site(const struct misses *misses, size_t site)
{
	enum mt_kind kind = misses->program->sites[site]->kind;
	struct miss_counts counts = {0};

	if (!misses->site_passes[site] || misses->touched[site] == 0)
		return counts;
	counts.accesses[kind] = misses->touched[site];
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		counts.misses[level][kind] = misses->missed[level][site];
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
