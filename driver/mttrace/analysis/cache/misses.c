/*
 * A scan counts every access and runs it through the first level
 * (part_misses.h). Only its misses are named, and they go through the other
 * levels when the part is merged.
 *
 * With extras, an unusual first level, or accesses to count by caller, the scan
 * only counts accesses and drops repeats, and all the rest is done in order.
 */
#include "analysis/cache/misses.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/cache/hinted_level.h"
#include "analysis/cache/miss_rows.h"
#include "analysis/cache/part_misses.h"
#include "analysis/cache/repeat_filter.h"
#include "base/fingerprint.h"
#include "state/calls/own_code.h"
#include "state/extent.h"

enum { RECENT_BITS = 13 };

/* What the state tells about an access. The keys may need none of it. */
struct circumstances {
	const struct object_field *data;
	const struct context *context;
	uint32_t own_caller;
};

struct misses {
	struct analysis analysis;
	const struct mt_program *program;
	unsigned keys;
	struct cache_geometry first_level;
	bool has_extras, is_in_order;
	struct caches *caches;
	struct own_code *own_code; /* NULL unless the keys need it. */
	struct keyed_records *records;
	uint64_t *touches; /* By site. */
	/* Of the misses that have been taken, but not yet merged. */
	GArray *taken;
	size_t next_taken;
	void *recent[1 << RECENT_BITS]; /* Of the records. */
};

struct part {
	const struct misses *misses;
	struct part_misses *first_level; /* NULL if that is done in order, */
	struct repeat_filter filter;	 /* and then this is used. */
	uint32_t thread; /* Whose accesses the filter has seen, or 0. */
	uint64_t touches[];
};

/* Rows of callers count accesses, and for foreign code that takes the stack. */
static bool
counts_by_caller(unsigned keys)
{
	return (keys & (MISS_BY_CALLER | MISS_BY_DETAIL)) == MISS_BY_CALLER;
}

/* Which accesses take() must count, by site, or NULL for none. */
static const bool *
counted_in_order(const struct misses *misses)
{
	return counts_by_caller(misses->keys) &&
		misses->own_code->has_foreign_accesses ?
	    misses->own_code->is_foreign :
	    NULL;
}

static void
add_repeats(struct analysis *analysis, uint32_t site, uint64_t count)
{
	((struct misses *)analysis)->touches[site] += count;
}

static void
add_sites(struct analysis *analysis)
{
	struct misses *misses = (struct misses *)analysis;

	if (misses->own_code != NULL)
		own_code_update(misses->own_code);
}

static void *
new_part(const struct analysis *analysis)
{
	const struct misses *misses = (const struct misses *)analysis;
	struct part *part = g_malloc0(
	    sizeof(*part) + site_capacity(misses->program) * sizeof(uint64_t));

	part->misses = misses;
	if (!misses->is_in_order)
		part->first_level = part_misses_new(&misses->first_level);
	return part;
}

static void
pick_for_order(struct part *part, const struct span *span, uint64_t *picks)
{
	const bool *in_order = counted_in_order(part->misses);
	bool picks_all = part->misses->has_extras;

	if (part->thread != span->batch->thread)
		repeat_filter_reset(&part->filter, &part->misses->first_level);
	part->thread = span->batch->thread;
	repeat_filter_scan(&part->filter, span, part->touches, picks);
	for (size_t n = 0; (picks_all || in_order != NULL) && n < span->count;
	    n++) {
		const struct mt_event *event = &span->events[n];
		bool is_picked =
		    is_access(event) & (picks_all || in_order[event->site]);

		picks[n / 64] |= (uint64_t)is_picked << n % 64;
	}
}

static void
scan(void *data, const struct span *span, uint64_t *picks)
{
	struct part *part = data;

	if (part->first_level == NULL) {
		pick_for_order(part, span, picks);
		return;
	}
	part_misses_scan(part->first_level, span, part->touches, picks);
	if (part->misses->analysis.state == 0)
		memset(picks, 0, howmany(span->count, 64) * sizeof(*picks));
}

static void
end_part(struct analysis *analysis, void *data)
{
	struct misses *misses = (struct misses *)analysis;
	struct part *part = data;

	for (size_t site = 0; site < misses->program->site_count; site++)
		misses->touches[site] += part->touches[site];
	g_clear_pointer(&part->first_level, part_misses_free);
	g_free(part);
}

static inline struct circumstances
circumstances_of(const struct misses *misses, const struct mt_event *access,
    struct state *state)
{
	struct circumstances found = {0};

	if (misses->keys & MISS_BY_DATA)
		found.data = object_map_resolve(state->objects, access);
	if (misses->own_code != NULL &&
	    misses->own_code->is_foreign[access->site])
		found.own_caller =
		    own_code_caller(misses->own_code, state->stack);
	if (misses->keys & (MISS_BY_STACK | MISS_BY_CONTEXT))
		found.context = state_context(state);
	return found;
}

static inline struct miss_counts *
counts_for(struct misses *misses, uint32_t site, struct circumstances found)
{
	uint64_t code = (uint64_t)found.own_caller << 32 | site;
	uint64_t hash = fingerprint_pair(
	    code, (uintptr_t)found.data + 3 * (uintptr_t)found.context);
	struct miss_record *record = records_find_near(misses->records,
	    (struct record_key){(void *)code, found.data, found.context},
	    &misses->recent[hash >> (64 - RECENT_BITS)]);

	record->site = site;
	record->own_caller = found.own_caller;
	record->data = found.data;
	record->context = found.context;
	return &record->counts;
}

static struct miss_counts *
counts_of(
    struct misses *misses, const struct mt_event *access, struct state *state)
{
	return counts_for(
	    misses, access->site, circumstances_of(misses, access, state));
}

static void
take_misses(struct misses *misses, const struct span *span, struct state *state)
{
	GArray *taken = misses->taken;

	for (size_t n = 0; n < span->count; n++) {
		if (misses->next_taken == taken->len)
			g_array_set_size(taken, 2 * taken->len + 1);
		g_array_index(
		    taken, struct circumstances, misses->next_taken++) =
		    circumstances_of(misses, &span->events[n], state);
	}
}

static void
count_miss(void *context, const struct part_miss *miss,
    const unsigned missed[CACHE_LEVELS])
{
	struct misses *misses = context;
	struct circumstances found = {0};
	struct miss_counts *counts;

	if (misses->analysis.state != 0)
		found = g_array_index(misses->taken, struct circumstances,
		    (misses->next_taken += miss->is_first) - 1);
	if (missed[CACHE_L1] == 0)
		return;
	counts = counts_for(misses, miss->site, found);
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		counts->misses[level][miss->kind] += missed[level];
}

static void
merge(struct analysis *analysis, void *data)
{
	struct misses *misses = (struct misses *)analysis;
	struct part *part = data;

	part->thread = 0;
	if (part->first_level == NULL)
		return;
	misses->next_taken = 0;
	part_misses_merge(
	    part->first_level, misses->caches, count_miss, misses);
	misses->next_taken = 0;
}

static inline void
count_outcome(struct miss_counts *counts, enum mt_kind kind,
    struct cache_outcome outcome, bool has_extras)
{
	for (unsigned level = 0; level < CACHE_LEVELS; level++) {
		counts->misses[level][kind] += level < outcome.missed;
		if (has_extras)
			counts->causes[level][outcome.causes[level]] +=
			    level < outcome.missed;
	}
	if (has_extras)
		counts->tlb_misses += outcome.missed_tlb;
}

/* `has_extras` is a constant, so that the usual model pays nothing for them. */
static inline __attribute__((always_inline)) void
take_event(struct misses *misses, struct cache *cache,
    const struct mt_event *event, const struct span *span, struct state *state,
    bool has_extras)
{
	unsigned shift = cache->levels[CACHE_L1].shift;
	uint64_t address = event->address;
	struct extent lines = {address >> shift, address >> shift};
	struct miss_counts *counts = NULL;

	if (G_UNLIKELY(!is_within_line(event, shift)) && is_access(event))
		lines = extent_of(event, shift);
	for (; lines.first <= lines.last; address = ++lines.first << shift) {
		struct cache_outcome outcome = has_extras ?
		    caches_touch(misses->caches, cache, event, address) :
		    (struct cache_outcome){
			.missed = cache_touch(cache, address)};

		if ((outcome.missed == 0 && !outcome.missed_tlb) ||
		    !is_access(event) || !span->passes[event->site])
			continue;
		if (counts == NULL)
			counts = counts_of(misses, event, state);
		count_outcome(counts, event->kind, outcome, has_extras);
	}
}

static void
count_foreign_accesses(
    struct misses *misses, const struct span *span, struct state *state)
{
	unsigned shift = __builtin_ctzll(misses->first_level.line);

	for (size_t n = 0; n < span->count; n++) {
		const struct mt_event *event = &span->events[n];

		if (is_access(event) &&
		    misses->own_code->is_foreign[event->site] &&
		    span->passes[event->site]) {
			struct extent lines = extent_of(event, shift);

			counts_of(misses, event, state)
			    ->accesses[event->kind] +=
			    lines.last - lines.first + 1;
		}
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct misses *misses = (struct misses *)analysis;
	struct cache *cache;

	if (!misses->is_in_order) {
		take_misses(misses, span, state);
		return;
	}
	cache = caches_find(
	    misses->caches, span->batch->process, span->batch->thread);
	if (misses->has_extras)
		for (size_t n = 0; n < span->count; n++)
			take_event(
			    misses, cache, &span->events[n], span, state, true);
	else
		for (size_t n = 0; n < span->count; n++)
			take_event(misses, cache, &span->events[n], span, state,
			    false);
	if (counted_in_order(misses) != NULL)
		count_foreign_accesses(misses, span, state);
}

static unsigned
state_needed(const struct misses *misses)
{
	const struct mt_program *program = misses->program;
	bool may_add_sites = site_capacity(program) > program->site_count;

	if (misses->keys & MISS_BY_DATA)
		return STATE_OBJECTS;
	if (misses->keys & (MISS_BY_STACK | MISS_BY_CONTEXT))
		return STATE_STACKS;
	return misses->own_code != NULL &&
		(misses->own_code->has_foreign_accesses || may_add_sites) ?
	    STATE_STACKS :
	    0;
}

struct misses *
misses_new_with_extras(const struct mt_program *program,
    const struct cache_geometry geometry[CACHE_LEVELS],
    const struct cache_extras *extras, unsigned keys)
{
	static const struct analysis_methods methods = {.take = take,
	    .add_sites = add_sites,
	    .scan = scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part,
	    .add_repeats = add_repeats};
	struct misses *misses = g_new(struct misses, 1);

	*misses = (struct misses){
	    .analysis = {.methods = &methods,
		.events = MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH),
		.needs_warming = true},
	    .program = program,
	    .keys = keys,
	    .first_level = geometry[CACHE_L1],
	    .has_extras = cache_has_extras(extras),
	    .caches = caches_new(geometry, extras),
	    .own_code = keys & (MISS_BY_CALLER | MISS_IN_OWN_CODE) ?
		own_code_new(program) :
		NULL,
	    .records = records_new(sizeof(struct miss_record)),
	    .taken = g_array_new(false, false, sizeof(struct circumstances)),
	    .touches = g_new0(uint64_t, site_capacity(program))};
	misses->analysis.state = state_needed(misses);
	misses->is_in_order = misses->has_extras || counts_by_caller(keys) ||
	    !hinted_level_suits(&geometry[CACHE_L1]);
	if (!misses->has_extras && !counts_by_caller(keys)) {
		misses->analysis.repeat_shift =
		    __builtin_ctzll(geometry[CACHE_L1].line);
		misses->analysis.repeat_mask =
		    repeat_filter_mask(&geometry[CACHE_L1]);
	}
	return misses;
}

struct misses *
misses_new(const struct mt_program *program,
    const struct cache_geometry geometry[CACHE_LEVELS], unsigned keys)
{
	return misses_new_with_extras(
	    program, geometry, &(struct cache_extras){0}, keys);
}

void
misses_free(struct misses *misses)
{
	caches_free(misses->caches);
	g_clear_pointer(&misses->own_code, own_code_free);
	records_free(misses->records);
	g_array_unref(misses->taken);
	g_free(misses->touches);
	g_free(misses);
}

struct analysis *
misses_analysis(struct misses *misses)
{
	return &misses->analysis;
}

static void
add_accesses(struct miss_rows *rows, const struct misses *misses, unsigned keys)
{
	const bool *left_out = keys & MISS_IN_OWN_CODE ?
	    misses->own_code->is_foreign :
	    counted_in_order(misses);

	for (size_t site = 0; site < misses->program->site_count; site++) {
		if (misses->touches[site] == 0 ||
		    (left_out != NULL && left_out[site]))
			continue;

		struct miss_record record = {.site = site};

		record.counts
		    .accesses[misses->program->sites[site]->kind == MT_STORE] =
		    misses->touches[site];
		miss_rows_add(rows, &record);
	}
}

GArray *
misses_rows(const struct misses *misses, unsigned keys)
{
	struct miss_rows *rows = miss_rows_new(misses->program, keys);

	if ((keys & MISS_BY_DETAIL) == 0)
		add_accesses(rows, misses, keys);
	for (unsigned n = 0; n < misses->records->records->len; n++)
		miss_rows_add(rows, misses->records->records->pdata[n]);
	return miss_rows_finish(rows);
}

struct miss_counts
misses_total(const struct misses *misses)
{
	g_autoptr(GArray) rows = misses_rows(misses, 0);

	return rows->len != 0 ? g_array_index(rows, struct miss_row, 0).counts :
				(struct miss_counts){0};
}
