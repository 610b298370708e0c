#include "analysis/cache/shared_lines.h"

#include "state/extent.h"
#include "state/shadow_memory.h"

enum { PAGE_SHIFT = 5, FILTER_BITS = 1 << 18 };

struct shared_lines {
	struct analysis analysis;
	const struct suspects *suspects;
	struct contentions *contentions;
	/* A bit for the hash of each suspect, of whichever process. */
	uint8_t filter[FILTER_BITS / 8];

	/* Of the process that is being read. */
	struct shadow_memory *lines; /* For a suspect, a GPtrArray of uses. */
	struct keyed_records *uses;
	void **last_by_site;
};

static uint64_t
filter_bit(uint64_t line)
{
	return (line + line / FILTER_BITS * 0x9e3779b9) % FILTER_BITS;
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
	unsigned shift = shared->suspects->shift;

	if (shared->suspects->by_process[span->batch->process->index] == NULL)
		return;
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];
		uint64_t bit = filter_bit(event->address >> shift);

		if (is_access(event) &&
		    (shared->filter[bit / 8] >> bit % 8 & 1 ||
			!is_within_line(event, shift)))
			pick_event(picks, i);
	}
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

static void
note_use(struct shared_lines *shared, const struct span *span,
    const struct mt_event *access, uint64_t line, struct state *state)
{
	GPtrArray *of_line = *(GPtrArray **)shadow_at(shared->lines, line);
	uint64_t thread = span->batch->thread;
	const struct object_field *data;
	struct line_use *use;
	struct place place;

	if (of_line == NULL)
		return;
	data = object_map_resolve(state->objects, access);
	use = records_find_near(shared->uses,
	    (struct record_key){
		(void *)(thread << 32 | access->site), data, of_line},
	    &shared->last_by_site[access->site]);
	if (use->accesses++ == 0) {
		use->data = data;
		use->thread = thread;
		use->site = access->site;
		use->is_write = access->kind == MT_STORE;
		use->first_time = span->batch->time;
		g_ptr_array_add(of_line, use);
	}
	object_map_find(state->objects, access->address, &place);
	use->serial = place.serial;
	use->bytes |= byte_mask(access, line, shared->suspects->shift);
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

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct shared_lines *shared = (struct shared_lines *)analysis;
	const GArray *lines = shared->suspects->by_process[process->index];

	if (lines == NULL)
		return;
	shared->lines = shadow_new(sizeof(GPtrArray *), PAGE_SHIFT);
	shared->uses = records_new(sizeof(struct line_use));
	shared->last_by_site =
	    g_new0(void *, site_capacity(shared->suspects->program));
	for (unsigned n = 0; n < lines->len; n++)
		*(GPtrArray **)shadow_at(shared->lines,
		    g_array_index(lines, uint64_t, n)) = g_ptr_array_new();
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct shared_lines *shared = (struct shared_lines *)analysis;
	const GArray *lines =
	    shared->suspects->by_process[state->process->index];

	if (lines == NULL)
		return;
	for (unsigned n = 0; n < lines->len; n++) {
		uint64_t line = g_array_index(lines, uint64_t, n);
		g_autoptr(GPtrArray) uses =
		    *(GPtrArray **)shadow_at(shared->lines, line);

		contentions_add(
		    shared->contentions, uses, line << shared->suspects->shift);
	}
	shadow_free(shared->lines);
	records_free(shared->uses);
	g_free(shared->last_by_site);
}

struct contentions *
shared_lines_find(struct session *session, const struct suspects *suspects)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process,
	    .scan = scan,
	    .new_part = new_part};
	struct shared_lines shared = {.analysis = {.methods = &methods,
					  .events = MT_WANT_ACCESSES,
					  .state = STATE_OBJECTS},
	    .suspects = suspects,
	    .contentions = contentions_new(session->program)};

	for (size_t i = 0; i < session->program->process_count; i++) {
		const GArray *lines = suspects->by_process[i];

		for (unsigned n = 0; lines != NULL && n < lines->len; n++) {
			uint64_t bit =
			    filter_bit(g_array_index(lines, uint64_t, n));

			shared.filter[bit / 8] |= 1 << bit % 8;
		}
	}
	if (suspects->count != 0)
		analysis_run(session, &shared.analysis);
	return shared.contentions;
}
