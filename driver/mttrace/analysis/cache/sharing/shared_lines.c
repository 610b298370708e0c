#include "analysis/cache/sharing/shared_lines.h"

#include "analysis/cache/sharing/use_filter.h"
#include "analysis/event_bits.h"
#include "base/fingerprint.h"
#include "state/extent.h"
#include "state/maps/shadow_memory.h"

enum { PAGE_SHIFT = 5, RECENT_BITS = 12 };

/* So many of a line's latest uses are checked for blocks that have gone. */
enum { MAX_CHECKED = 256 };

struct watched_line {
	GPtrArray *uses; /* NULL unless the line is a suspect. */
	/* No block with a serial up to this one has replaced a used block. */
	uint64_t checked_serial;
};

/* The uses of some suspects. */
struct watched_lines {
	const GArray *numbers;	     /* NULL if there are none. */
	struct shadow_memory *lines; /* Of struct watched_line. */
	struct keyed_records *uses;
	void **recent; /* Of the uses, by a hash of their keys. */
};

struct shared_lines {
	struct analysis analysis;
	const struct suspects *suspects;
	struct contentions *contentions;
	struct use_filter *filter;
	struct watched_lines own; /* Of the process that is being read. */
	struct watched_lines common;
	uint32_t thread; /* Of the latest access to an own line, */
	uint64_t turns;	 /* and how often that has changed. */
};

/* A scan only reads the filter, so the analysis serves as every part. */
static void *
new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

/* An access of several lines is kept, and note_use() tests each of them. */
static inline uint64_t
without_rare_uses(const struct use_filter *filter, const struct mt_batch *batch,
    const struct mt_event *start, uint64_t bits)
{
	const unsigned shift = filter->lines.shift;

	for (uint64_t rest = bits; rest != 0; rest &= rest - 1) {
		const struct mt_event *access = &start[__builtin_ctzll(rest)];

		if (is_within_line(access, shift) &&
		    !use_filter_passes(
			filter, batch, access, access->address >> shift))
			bits &= ~(rest & -rest);
	}
	return bits;
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	const struct shared_lines *shared = part;
	const struct mt_process *process = span->batch->process;
	struct address_range mapped = shared_mappings_bounds(
	    shared->common.numbers != NULL ? shared->suspects->mappings : NULL,
	    process);

	if (shared->suspects->by_process[process->index] == NULL &&
	    mapped.first > mapped.last)
		return;
	use_filter_pick(shared->filter, span, picks);
	for (size_t n = 0;
	    shared->filter->counts != NULL && n * WORD_EVENTS < span->count;
	    n++)
		picks[n] = without_rare_uses(shared->filter, span->batch,
		    &span->events[n * WORD_EVENTS], picks[n]);
	for (size_t n = 0; mapped.first <= mapped.last && n < span->count; n++)
		if (is_access(&span->events[n]) &&
		    span->events[n].address >= mapped.first &&
		    span->events[n].address <= mapped.last)
			pick_event(picks, n);
}

/* The bits for the bytes of an access that are in one of its lines. */
static uint64_t
byte_mask(const struct mt_event *access, uint64_t line, unsigned shift)
{
	uint64_t start = line << shift, within = (UINT64_C(1) << shift) - 1;
	uint64_t first = MAX(access->address, start);
	uint64_t last =
	    MIN(access->address + extent_bytes(access) - 1, start + within);
	unsigned grain = MAX(shift, 6) - 6;

	return UINT64_MAX << ((first & within) >> grain) &
	    UINT64_MAX >> (63 - ((last & within) >> grain));
}

static struct line_use *
find_use(struct watched_lines *watched, GPtrArray *of_line,
    const struct mt_batch *batch, const struct mt_event *access,
    const struct object_field *data)
{
	uint64_t thread = thread_among_processes(batch->process, batch->thread);
	uint64_t code = thread << 32 | access->site;
	uint64_t hash = fingerprint_pair(
	    code + data->index * XXH_PRIME64_1, (uintptr_t)of_line);
	struct line_use *use = records_find_near(watched->uses,
	    (struct record_key){(void *)code, data, of_line},
	    &watched->recent[hash >> (64 - RECENT_BITS)]);

	if (use->accesses++ == 0) {
		use->data = data;
		use->process = batch->process;
		use->thread = batch->thread;
		use->site = access->site;
		use->is_write = access->kind == MT_STORE;
		g_ptr_array_add(of_line, use);
	}
	return use;
}

/*
 * Notes which of the blocks that a line's earlier uses touched have gone. That
 * matters only to a use of a newer block, so it is done once for each.
 */
static void
note_freed_blocks(struct watched_line *line, struct object_map *objects)
{
	const GPtrArray *uses = line->uses;
	const struct line_use *newest = uses->pdata[uses->len - 1];
	struct place place;

	if (uses->len > 1 && newest->first_serial <= line->checked_serial)
		return;
	line->checked_serial = blocks_next_serial(object_map_blocks(objects));
	for (unsigned back = 2; back <= uses->len && back < MAX_CHECKED;
	    back++) {
		struct line_use *use = uses->pdata[uses->len - back];

		if (use->process != newest->process || use->is_freed)
			continue;
		object_map_find(objects, use->last_address, &place);
		use->is_freed = place.serial != use->serial;
	}
}

/*
 * Within a process, time is counted in turns, because where batches end varies
 * with --jobs. Processes are read one by one, so only the clock orders them.
 */
static uint64_t
time_of(struct shared_lines *shared, const struct watched_lines *watched,
    const struct mt_batch *batch)
{
	if (watched == &shared->common)
		return batch->time;
	shared->turns += batch->thread != shared->thread;
	shared->thread = batch->thread;
	return shared->turns;
}

static void
note_use(struct shared_lines *shared, const struct span *span,
    const struct mt_event *access, uint64_t line, struct state *state)
{
	const struct suspects *suspects = shared->suspects;
	uint64_t number =
	    shared_mappings_line(suspects->mappings, state->process, line);
	struct watched_lines *watched =
	    number >= FIRST_COMMON_LINE ? &shared->common : &shared->own;
	struct watched_line *of_line =
	    watched->numbers != NULL ? shadow_at(watched->lines, number) : NULL;
	struct line_use *use;
	struct place place;

	if (of_line == NULL || of_line->uses == NULL)
		return;
	if (watched == &shared->own &&
	    !use_filter_passes(shared->filter, span->batch, access, line))
		return;
	object_map_find(state->objects, access->address, &place);
	/* A private block may have taken the address of a shared mapping. */
	if (watched == &shared->common && !place.object->is_shared)
		return;
	use = find_use(watched, of_line->uses, span->batch, access,
	    object_map_resolve(state->objects, access));
	use->address = line << suspects->shift;
	use->last_time = time_of(shared, watched, span->batch);
	if (use->accesses == 1) {
		use->first_time = use->last_time;
		use->first_serial = place.serial;
		use->is_thread_local = place.range != NULL &&
		    place.range->family == MT_THREAD_LOCAL;
		note_freed_blocks(of_line, state->objects);
	}
	use->serial = place.serial;
	use->last_address = access->address;
	use->newest_serial =
	    blocks_next_serial(object_map_blocks(state->objects));
	use->is_freed = false;
	use->bytes |= byte_mask(access, line, suspects->shift);
	use->passed += span->passes[access->site];
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct shared_lines *shared = (struct shared_lines *)analysis;

	for (size_t i = 0; i < span->count; i++)
		for (struct extent lines =
			 extent_of(&span->events[i], shared->suspects->shift);
		    lines.first <= lines.last; lines.first++)
			note_use(
			    shared, span, &span->events[i], lines.first, state);
}

static struct watched_line *
nth_line(struct watched_lines *watched, unsigned n)
{
	return shadow_at(
	    watched->lines, g_array_index(watched->numbers, uint64_t, n));
}

static void
begin_watching(struct watched_lines *watched, const GArray *numbers)
{
	if ((watched->numbers = numbers) == NULL)
		return;
	watched->lines = shadow_new(sizeof(struct watched_line), PAGE_SHIFT);
	watched->uses = records_new(sizeof(struct line_use));
	watched->recent = g_new0(void *, 1 << RECENT_BITS);
	for (unsigned n = 0; n < numbers->len; n++)
		nth_line(watched, n)->uses = g_ptr_array_new();
}

static void
end_watching(struct watched_lines *watched, struct contentions *contentions)
{
	if (watched->numbers == NULL)
		return;
	for (unsigned n = 0; n < watched->numbers->len; n++) {
		g_autoptr(GPtrArray) uses = nth_line(watched, n)->uses;

		contentions_add(contentions, uses);
	}
	shadow_free(watched->lines);
	records_free(watched->uses);
	g_free(watched->recent);
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct shared_lines *shared = (struct shared_lines *)analysis;

	begin_watching(
	    &shared->own, shared->suspects->by_process[process->index]);
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct shared_lines *shared = (struct shared_lines *)analysis;

	(void)state;
	end_watching(&shared->own, shared->contentions);
}

static int
more_contended_first(const void *first, const void *second)
{
	const struct contention *a = *(void *const *)first,
				*b = *(void *const *)second;

	return (a->accesses < b->accesses) - (a->accesses > b->accesses);
}

struct contentions *
shared_lines_find(struct session *session, const struct suspects *suspects)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process,
	    .scan = scan,
	    .new_part = new_part};
	g_autoptr(GArray) common = suspects_in_common(suspects);
	struct shared_lines shared = {.analysis = {.methods = &methods,
					  .events = MT_WANT_ACCESSES,
					  .state = STATE_OBJECTS},
	    .suspects = suspects,
	    .contentions = contentions_new(session->program),
	    .filter = use_filter_new(session, suspects)};

	begin_watching(&shared.common, common);
	if (common == NULL)
		shared.analysis.line_filter = &shared.filter->lines;
	if (common != NULL || shared.filter->has_lines)
		analysis_run(session, &shared.analysis);
	use_filter_free(shared.filter);
	end_watching(&shared.common, shared.contentions);
	g_ptr_array_sort(shared.contentions->rows, more_contended_first);
	return shared.contentions;
}
