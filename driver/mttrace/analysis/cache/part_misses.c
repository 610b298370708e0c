#include "analysis/cache/part_misses.h"

#include "state/extent.h"

enum { MAX_LINES = 1 << 12, MAX_WAYS = 32, WORD = 64 };

/* One thread's first level. */
struct own_level {
	uint32_t thread;
	struct level level;
	uint8_t settled[]; /* For each set, its misses so far, up to `ways`. */
};

/* The misses from `first` on are of this thread. */
struct turn {
	struct own_level *own;
	size_t first;
};

struct part_misses {
	struct cache_geometry geometry;
	const struct mt_process *process;
	GHashTable *by_thread;
	GPtrArray *levels; /* Owns them. */
	GArray *turns;
	struct part_miss *misses;
	size_t count, capacity;
};

bool
part_misses_suit(const struct cache_geometry *geometry)
{
	return geometry->size / geometry->line <= MAX_LINES &&
	    geometry->ways <= MAX_WAYS;
}

static void
free_own_level(void *own)
{
	level_clear(&((struct own_level *)own)->level);
	g_free(own);
}

struct part_misses *
part_misses_new(const struct cache_geometry *geometry)
{
	struct part_misses *part = g_new(struct part_misses, 1);

	*part = (struct part_misses){.geometry = *geometry,
	    .by_thread = g_hash_table_new(NULL, NULL),
	    .levels = g_ptr_array_new_with_free_func(free_own_level),
	    .turns = g_array_new(false, false, sizeof(struct turn))};
	return part;
}

void
part_misses_free(struct part_misses *part)
{
	g_hash_table_unref(part->by_thread);
	g_ptr_array_unref(part->levels);
	g_array_unref(part->turns);
	g_free(part->misses);
	g_free(part);
}

static struct own_level *
add_level(struct part_misses *part, uint32_t thread)
{
	struct level level = level_new(&part->geometry);
	struct own_level *own = g_malloc0(sizeof(*own) + level.sets);

	own->thread = thread;
	own->level = level;
	g_ptr_array_add(part->levels, own);
	g_hash_table_insert(part->by_thread, GUINT_TO_POINTER(thread), own);
	return own;
}

static struct level *
turn_to(struct part_misses *part, const struct mt_batch *batch)
{
	struct turn turn = {.first = part->count};

	if (part->turns->len != 0)
		turn.own = g_array_index(
		    part->turns, struct turn, part->turns->len - 1)
			       .own;
	if (turn.own != NULL && turn.own->thread == batch->thread)
		return &turn.own->level;
	part->process = batch->process;
	if ((turn.own = g_hash_table_lookup(
		 part->by_thread, GUINT_TO_POINTER(batch->thread))) == NULL)
		turn.own = add_level(part, batch->thread);
	g_array_append_val(part->turns, turn);
	return &turn.own->level;
}

static void
reserve(struct part_misses *part, size_t count)
{
	if (part->count + count <= part->capacity)
		return;
	part->capacity = 2 * (part->count + count);
	part->misses = g_renew(struct part_miss, part->misses, part->capacity);
}

/* Returns whether any line missed. There is still room for a word's events. */
static bool
touch_lines(struct part_misses *part, struct level *level,
    const struct mt_event *access, struct part_miss model)
{
	struct part_miss *run = NULL;

	for (struct extent lines = extent_of(access, level->shift);
	    lines.first <= lines.last; lines.first++) {
		if (level->touch(level, lines.first))
			continue;
		if (run != NULL &&
		    (run->address >> level->shift) + run->count ==
			lines.first &&
		    run->count < UINT16_MAX) {
			run->count++;
			continue;
		}
		model.address =
		    MAX(access->address, lines.first << level->shift);
		model.is_first = run == NULL;
		reserve(part, WORD + 1);
		*(run = &part->misses[part->count++]) = model;
	}
	return run != NULL;
}

/* Whether a line hits is not branched on, since it could not be predicted. */
static inline uint64_t
scan_word(struct part_misses *part, struct level *level,
    const struct mt_event *events, const bool *passes, uint64_t picks)
{
	uint64_t left = 0;

	reserve(part, WORD);
	for (; picks != 0; picks &= picks - 1) {
		const struct mt_event *event = &events[__builtin_ctzll(picks)];
		struct part_miss miss = {event->address, event->site, 1,
		    event->kind, is_access(event) & passes[event->site], true};
		bool has_missed;

		if (G_UNLIKELY(!is_within_line(event, level->shift)) &&
		    is_access(event)) {
			has_missed = touch_lines(part, level, event, miss);
		} else {
			part->misses[part->count] = miss;
			has_missed = !level_touch(level, miss.address);
			part->count += has_missed;
		}
		left |=
		    picks & -picks & -(uint64_t)(has_missed & miss.is_counted);
	}
	return left;
}

void
part_misses_scan(
    struct part_misses *part, const struct span *span, uint64_t *picks)
{
	struct level *level = turn_to(part, span->batch);

	for (size_t first = 0; first < span->count; first += WORD, picks++)
		*picks = scan_word(
		    part, level, &span->events[first], span->passes, *picks);
}

static inline void
settle_line(struct own_level *own, struct cache *cache, uint64_t address,
    unsigned missed[CACHE_LEVELS])
{
	struct level *first = &cache->levels[CACHE_L1];
	uint64_t line = address >> first->shift;
	uint8_t *settled = &own->settled[level_set_of(first, line)];

	if (G_UNLIKELY(*settled < first->ways)) {
		++*settled;
		if (first->touch(first, line))
			return;
	}
	missed[CACHE_L1]++;
	if (level_touch(&cache->levels[CACHE_L2], address))
		return;
	missed[CACHE_L2]++;
	missed[CACHE_LLC] += !level_touch(&cache->levels[CACHE_LLC], address);
}

static void
merge_turn(const struct part_misses *part, unsigned n, struct caches *caches,
    part_miss_counter *count, void *context)
{
	const struct turn *turn = &g_array_index(part->turns, struct turn, n);
	size_t end = n + 1 < part->turns->len ? turn[1].first : part->count;
	struct cache *cache =
	    caches_find(caches, part->process, turn->own->thread);

	for (size_t i = turn->first; i < end; i++) {
		const struct part_miss *miss = &part->misses[i];
		unsigned missed[CACHE_LEVELS] = {0};
		uint64_t address = miss->address;

		for (unsigned left = miss->count; left != 0; left--) {
			settle_line(turn->own, cache, address, missed);
			address = (address | (part->geometry.line - 1)) + 1;
		}
		if (miss->is_counted)
			count(context, miss, missed);
	}
}

void
part_misses_merge(struct part_misses *part, struct caches *caches,
    part_miss_counter *count, void *context)
{
	for (unsigned n = 0; n < part->turns->len; n++)
		merge_turn(part, n, caches, count, context);
	for (unsigned n = 0; n < part->levels->len; n++) {
		const struct own_level *own = part->levels->pdata[n];

		level_touch_all(&caches_find(caches, part->process, own->thread)
				    ->levels[CACHE_L1],
		    &own->level);
	}
	part->count = 0;
	g_array_set_size(part->turns, 0);
	g_ptr_array_set_size(part->levels, 0);
	g_hash_table_remove_all(part->by_thread);
}
