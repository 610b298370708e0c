#include "analysis/cache/sharing/shared_mappings.h"

#include "analysis/analysis.h"
#include "state/maps/keyed_records.h"
#include "state/maps/range_map.h"

struct process_mappings {
	struct ranges *ranges; /* Each one's serial is its first common line. */
	const struct process_mappings *parent;
	struct address_range bounds; /* With its ancestors'. Empty at first. */
};

/*
 * A trace has no offsets into files, so two mappings of a file are taken to be
 * of the same bytes if their sizes agree.
 */
struct mapped_file {
	struct record_key key;
	uint64_t first_line;
};

struct shared_mappings {
	struct analysis analysis;
	unsigned shift;
	uint64_t next_line;
	struct keyed_records *files;
	size_t process_count;
	struct process_mappings processes[];
};

static uint64_t
number_lines(struct shared_mappings *shared, const struct place *place)
{
	struct mapped_file anonymous = {0}, *file = &anonymous;

	if (place->object->mapped_file != NULL)
		file = records_find(shared->files,
		    (struct record_key){
			place->object->mapped_file, (void *)place->size, NULL});
	if (file->first_line == 0) {
		file->first_line = shared->next_line;
		shared->next_line += (place->size >> shared->shift) + 1;
	}
	return file->first_line;
}

static void
widen(struct address_range *bounds, struct address_range more)
{
	*bounds = (struct address_range){
	    MIN(bounds->first, more.first), MAX(bounds->last, more.last)};
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct shared_mappings *shared = (struct shared_mappings *)analysis;
	struct process_mappings *process =
	    &shared->processes[state->process->index];
	struct place place;
	struct range *range;

	if (span->events->kind != MT_ALLOC)
		return;
	object_map_find(state->objects, span->events->address, &place);
	if (!place.object->is_shared)
		return;
	if (process->ranges == NULL)
		process->ranges = ranges_new();
	if ((range = ranges_add(process->ranges, place.base, place.size)) ==
	    NULL)
		return;
	range->serial = number_lines(shared, &place);
	widen(&process->bounds,
	    (struct address_range){place.base, place.base + place.size - 1});
}

/*
 * A process that called exec has two traces, and only the first inherits its
 * parent's mappings.
 */
static void
link_parents(struct shared_mappings *shared, const struct mt_program *program)
{
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);

	for (size_t n = 0; n < program->process_count; n++) {
		struct process_mappings *process = &shared->processes[n];
		const struct process_mappings *parent =
		    g_hash_table_lookup(by_pid,
			GUINT_TO_POINTER(program->processes[n]->parent_pid));

		if (g_hash_table_insert(by_pid,
			GUINT_TO_POINTER(program->processes[n]->pid),
			process) &&
		    parent != NULL) {
			process->parent = parent;
			widen(&process->bounds, parent->bounds);
		}
	}
}

struct shared_mappings *
shared_mappings_find(struct session *session, unsigned shift)
{
	static const struct analysis_methods methods = {.take = take};
	size_t count = session->program->process_count;
	struct shared_mappings *shared =
	    g_malloc0(sizeof(*shared) + count * sizeof(*shared->processes));

	*shared = (struct shared_mappings){.analysis = {.methods = &methods,
					       .events = MT_WANT(MT_ALLOC),
					       .state = STATE_OBJECTS},
	    .shift = shift,
	    .next_line = FIRST_COMMON_LINE,
	    .files = records_new(sizeof(struct mapped_file)),
	    .process_count = count};
	for (size_t n = 0; n < count; n++)
		shared->processes[n].bounds.first = UINT64_MAX;
	if (count > 1)
		analysis_run(session, &shared->analysis);
	link_parents(shared, session->program);
	if (shared->next_line == FIRST_COMMON_LINE)
		g_clear_pointer(&shared, shared_mappings_free);
	return shared;
}

void
shared_mappings_free(struct shared_mappings *shared)
{
	for (size_t n = 0; n < shared->process_count; n++)
		g_clear_pointer(&shared->processes[n].ranges, ranges_free);
	records_free(shared->files);
	g_free(shared);
}

struct address_range
shared_mappings_bounds(
    const struct shared_mappings *shared, const struct mt_process *process)
{
	return shared != NULL ? shared->processes[process->index].bounds :
				(struct address_range){.first = UINT64_MAX};
}

uint64_t
shared_mappings_line(struct shared_mappings *shared,
    const struct mt_process *process, uint64_t line)
{
	for (const struct process_mappings *at =
		 shared != NULL ? &shared->processes[process->index] : NULL;
	    at != NULL; at = at->parent) {
		const struct range *range = at->ranges != NULL ?
		    ranges_find(at->ranges, line << shared->shift) :
		    NULL;

		if (range != NULL)
			return range->serial + line -
			    (range->base >> shared->shift);
	}
	return line;
}
