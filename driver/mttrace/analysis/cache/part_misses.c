#include "analysis/cache/part_misses.h"

#include "analysis/cache/hinted_level.h"
#include "analysis/event_bits.h"
#include "state/extent.h"

/* One thread's first level. */
struct own_level {
	uint32_t thread;
	struct hinted_level *level;
	uint8_t settled[]; /* For each set, its misses so far, up to `ways`. */
};

/* The misses from `first` on are of this thread. */
struct turn {
	struct own_level *own;
	size_t first;
};

struct part_misses {
	struct cache_geometry geometry;
	unsigned shift;
	const struct mt_process *process;
	GHashTable *by_thread;
	GPtrArray *levels; /* Owns them. */
	GArray *turns;
	struct part_miss *misses;
	size_t count, capacity;
};

static void
free_own_level(void *own)
{
	g_free(((struct own_level *)own)->level);
	g_free(own);
}

struct part_misses *
part_misses_new(const struct cache_geometry *geometry)
{
	struct part_misses *part = g_new(struct part_misses, 1);

	*part = (struct part_misses){.geometry = *geometry,
	    .shift = __builtin_ctzll(geometry->line),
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
	struct hinted_level *level = hinted_level_new(&part->geometry);
	struct own_level *own = g_malloc0(sizeof(*own) + level->sets);

	own->thread = thread;
	own->level = level;
	g_ptr_array_add(part->levels, own);
	g_hash_table_insert(part->by_thread, GUINT_TO_POINTER(thread), own);
	return own;
}

static struct hinted_level *
turn_to(struct part_misses *part, const struct mt_batch *batch)
{
	struct turn turn = {.first = part->count};

	if (part->turns->len != 0)
		turn.own = g_array_index(
		    part->turns, struct turn, part->turns->len - 1)
			       .own;
	if (turn.own != NULL && turn.own->thread == batch->thread)
		return turn.own->level;
	part->process = batch->process;
	if ((turn.own = g_hash_table_lookup(
		 part->by_thread, GUINT_TO_POINTER(batch->thread))) == NULL)
		turn.own = add_level(part, batch->thread);
	g_array_append_val(part->turns, turn);
	return turn.own->level;
}

static struct part_miss *
add_miss(struct part_misses *part)
{
	if (part->count == part->capacity) {
		part->capacity = 2 * part->count + WORD_EVENTS;
		part->misses =
		    g_renew(struct part_miss, part->misses, part->capacity);
	}
	return &part->misses[part->count++];
}

/* Takes any access or prefetch. Returns whether it is counted and missed. */
static __attribute__((noinline)) bool
touch_lines(struct part_misses *part, struct hinted_level *level,
    const struct mt_event *event, bool passes, uint64_t *touches)
{
	const unsigned shift = part->shift;
	struct extent lines = {
	    event->address >> shift, event->address >> shift};
	bool is_counted = is_access(event) && passes;
	struct part_miss *run = NULL;

	if (!is_within_line(event, shift) && is_access(event))
		lines = extent_of(event, shift);
	touches[event->site] += is_counted * (lines.last - lines.first + 1);
	for (uint64_t line = lines.first; line <= lines.last; line++) {
		bool is_first = run == NULL;

		if (hinted_level_touch(level, line))
			continue;
		if (!is_first && (run->address >> shift) + run->count == line &&
		    run->count < UINT16_MAX)
			run->count++;
		else
			*(run = add_miss(part)) = (struct part_miss){
			    MAX(event->address, line << shift), event->site, 1,
			    event->kind, is_counted, is_first};
	}
	return is_counted && run != NULL;
}

/*
 * Takes a word's events, from the lowest of `bits`, while they are accesses
 * within one line whose hint is right. Returns the bits of the rest.
 */
static inline __attribute__((always_inline)) uint64_t
take_hits(struct hinted_level *level, unsigned shift,
    const struct mt_event *events, uint64_t bits, const bool *passes,
    uint64_t *restrict touches)
{
	uint64_t clock = level->clock;

	for (; bits != 0; bits &= bits - 1) {
		const struct mt_event *event = &events[__builtin_ctzll(bits)];

		if (G_UNLIKELY(!is_access(event)) ||
		    G_UNLIKELY(!is_within_line(event, shift)) ||
		    !hinted_level_try(level, event->address >> shift, &clock))
			break;
		touches[event->site] += passes == NULL || passes[event->site];
	}
	level->clock = clock;
	return bits;
}

/* `passes` is the span's, or NULL if all pass. */
static inline __attribute__((always_inline)) void
scan(struct part_misses *part, unsigned shift, const bool *passes,
    const struct span *span, uint64_t *touches, uint64_t *picks)
{
	struct hinted_level *level = turn_to(part, span->batch);

	for (size_t first = 0; first < span->count;
	    first += WORD_EVENTS, picks++) {
		const struct mt_event *events = &span->events[first];
		uint64_t bits = event_bits(
		    span, first, MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH));

		for (; (bits = take_hits(
			    level, shift, events, bits, passes, touches)) != 0;
		    bits &= bits - 1) {
			const struct mt_event *event =
			    &events[__builtin_ctzll(bits)];
			bool is_picked = touch_lines(part, level, event,
			    passes == NULL || passes[event->site], touches);

			*picks |= bits & -bits & -(uint64_t)is_picked;
		}
	}
}

void
part_misses_scan(struct part_misses *part, const struct span *span,
    uint64_t *touches, uint64_t *picks)
{
	if (part->shift == USUAL_SHIFT && span->passes_all)
		scan(part, USUAL_SHIFT, NULL, span, touches, picks);
	else
		scan(part, part->shift, span->passes, span, touches, picks);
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

		hinted_level_apply(own->level,
		    &caches_find(caches, part->process, own->thread)
			->levels[CACHE_L1]);
	}
	part->count = 0;
	g_array_set_size(part->turns, 0);
	g_ptr_array_set_size(part->levels, 0);
	g_hash_table_remove_all(part->by_thread);
}
