#include "analysis/cache/sharing/shared_lines.h"

#include "base/fingerprint.h"
#include "state/extent.h"
#include "state/maps/shadow_memory.h"

enum { PAGE_SHIFT = 5, FILTER_BITS = 1 << 18, RECENT_BITS = 12, WORD = 64 };

/* So many of a line's latest uses are checked for blocks that have gone. */
enum { MAX_CHECKED = 256 };

/* The uses of some suspects. */
struct watched_lines {
	const GArray *numbers;	     /* NULL if there are none. */
	struct shadow_memory *lines; /* For a suspect, a GPtrArray of uses. */
	struct keyed_records *uses;
	void **recent; /* Of the uses, by a hash of their keys. */
};

struct shared_lines {
	struct analysis analysis;
	const struct suspects *suspects;
	struct contentions *contentions;
	/* A bit for the hash of each process's own suspects. */
	uint64_t filter[FILTER_BITS / WORD];
	struct watched_lines own; /* Of the process that is being read. */
	struct watched_lines common;
};

static uint64_t
filter_bit(uint64_t line)
{
	return (line ^ line / FILTER_BITS) % FILTER_BITS;
}

/* A scan only reads the filter, so the analysis serves as every part. */
static void *
new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	const struct shared_lines *shared = part;
	const struct mt_process *process = span->batch->process;
	struct address_range mapped = shared_mappings_bounds(
	    shared->common.numbers != NULL ? shared->suspects->mappings : NULL,
	    process);
	unsigned shift = shared->suspects->shift;

	if (shared->suspects->by_process[process->index] == NULL &&
	    mapped.first > mapped.last)
		return;
	for (size_t first = 0; first < span->count; first += WORD) {
		const struct mt_event *start = &span->events[first];
		const struct mt_event *event =
		    start + MIN(span->count - first, WORD);
		uint64_t bits = 0;

		while (event-- != start) {
			uint64_t bit = filter_bit(event->address >> shift);

			bits = 2 * bits +
			    (is_access(event) &
				(shared->filter[bit / WORD] >> bit % WORD |
				    !is_within_line(event, shift)));
		}
		picks[first / WORD] = bits;
	}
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
		use->first_time = batch->time;
		g_ptr_array_add(of_line, use);
	}
	return use;
}

/* When a use begins, notes which of other threads' blocks have gone. */
static void
note_freed_blocks(const GPtrArray *of_line, struct object_map *objects)
{
	const struct line_use *newest = of_line->pdata[of_line->len - 1];
	struct place place;

	for (unsigned back = 2; back <= of_line->len && back < MAX_CHECKED;
	    back++) {
		struct line_use *use = of_line->pdata[of_line->len - back];

		if (use->thread == newest->thread ||
		    use->process != newest->process || use->is_freed)
			continue;
		object_map_find(objects, use->last_address, &place);
		use->is_freed = place.serial != use->serial;
	}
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
	GPtrArray *of_line = watched->numbers != NULL ?
	    *(GPtrArray **)shadow_at(watched->lines, number) :
	    NULL;
	struct line_use *use;
	struct place place;

	if (of_line == NULL)
		return;
	object_map_find(state->objects, access->address, &place);
	/* A private block may have taken the address of a shared mapping. */
	if (watched == &shared->common && !place.object->is_shared)
		return;
	use = find_use(watched, of_line, span->batch, access,
	    object_map_resolve(state->objects, access));
	use->address = line << suspects->shift;
	if (use->accesses == 1) {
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
	use->last_time = span->batch->time;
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

static GPtrArray **
uses_of_nth(struct watched_lines *watched, unsigned n)
{
	return shadow_at(
	    watched->lines, g_array_index(watched->numbers, uint64_t, n));
}

static void
begin_watching(struct watched_lines *watched, const GArray *numbers)
{
	if ((watched->numbers = numbers) == NULL)
		return;
	watched->lines = shadow_new(sizeof(GPtrArray *), PAGE_SHIFT);
	watched->uses = records_new(sizeof(struct line_use));
	watched->recent = g_new0(void *, 1 << RECENT_BITS);
	for (unsigned n = 0; n < numbers->len; n++)
		*uses_of_nth(watched, n) = g_ptr_array_new();
}

static void
end_watching(struct watched_lines *watched, struct contentions *contentions)
{
	if (watched->numbers == NULL)
		return;
	for (unsigned n = 0; n < watched->numbers->len; n++) {
		g_autoptr(GPtrArray) uses = *uses_of_nth(watched, n);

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
					  .state = STATE_OBJECTS,
					  .is_done = common == NULL},
	    .suspects = suspects,
	    .contentions = contentions_new(session->program)};

	for (size_t i = 0; i < session->program->process_count; i++) {
		const GArray *lines = suspects->by_process[i];

		for (unsigned n = 0; lines != NULL && n < lines->len; n++) {
			uint64_t bit =
			    filter_bit(g_array_index(lines, uint64_t, n));

			pick_event(shared.filter, bit);
			shared.analysis.is_done = false;
		}
	}
	begin_watching(&shared.common, common);
	if (!shared.analysis.is_done)
		analysis_run(session, &shared.analysis);
	end_watching(&shared.common, shared.contentions);
	return shared.contentions;
}
