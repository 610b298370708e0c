#include "analysis/layout/usage.h"

#include "analysis/analysis.h"
#include "analysis/layout/first_level.h"
#include "state/extent.h"

/*
 * Most sites never touch a candidate, and looking costs more than all the rest.
 * So a site is looked at when it misses, at first, and then only so often.
 */
enum { FIRST_LOOKS = 8, LOOK_INTERVAL = 127 };

enum { OPEN_VISITS = 1 << 11 };

struct visit {
	uint64_t base, start; /* `start` is by the clock. */
	uint64_t members;
	bool is_open, has_missed;
};

struct usage {
	struct analysis analysis;
	struct candidate_set *set;
	struct first_level cache;
	const struct mt_process *process;
	uint32_t thread;
	/* Time is counted in misses, since those are what evict lines. */
	uint64_t clock, visit_length;
	uint32_t *runs; /* By site. */
	struct visit visits[CANDIDATES_IN_A_PASS][OPEN_VISITS];
};

static void
end_visit(
    const struct usage *usage, struct candidate *candidate, struct visit *visit)
{
	uint64_t line = usage->cache.geometry.line;
	struct visit_kind *kind;

	if (!visit->is_open)
		return;
	kind = records_find(candidate->visits,
	    (struct record_key){.code = (void *)visit->members});
	kind->members = visit->members;
	kind->count++;
	kind->missed += visit->has_missed;
	candidate->phases[visit->base % line * PHASES / line] +=
	    visit->has_missed;
	visit->is_open = false;
}

static void
note_block(const struct usage *usage, struct candidate *candidate,
    const struct place *place)
{
	GHashTable **blocks =
	    (GHashTable **)&candidate->blocks->pdata[usage->process->index];

	if (*blocks == NULL)
		*blocks = g_hash_table_new(NULL, NULL);
	g_hash_table_add(*blocks, (void *)place->base);
	candidate->block_size = place->size;
}

static struct visit *
visit_of(struct usage *usage, unsigned n, const struct instance *instance,
    const struct place *place)
{
	struct candidate *candidate = usage->set->candidates[n];
	struct visit *visit = &usage->visits[n][instance->base *
	    UINT64_C(0x9e3779b97f4a7c15) / (UINT64_MAX / OPEN_VISITS + 1)];

	if (visit->is_open && visit->base == instance->base &&
	    usage->clock - visit->start < usage->visit_length)
		return visit;
	end_visit(usage, candidate, visit);
	*visit = (struct visit){instance->base, usage->clock, .is_open = true};
	candidate->visits_by_home[instance->home]++;
	if (instance->home == IN_OWN_BLOCK)
		note_block(usage, candidate, place);
	return visit;
}

/* An access counts for each member that it overlaps; its misses, for one. */
static void
count_access(struct candidate *candidate, struct visit *visit,
    const struct mt_event *access, uint64_t misses)
{
	const struct structure *structure = candidate->structure;
	uint64_t first = access->address - visit->base;
	uint64_t last = first + extent_bytes(access) - 1;
	unsigned n = structure_member_at(structure, first);

	candidate->misses += misses;
	candidate->members[n].misses += misses;
	visit->has_missed |= misses != 0;
	for (; n < structure->count && structure->members[n].offset <= last;
	    n++) {
		const struct structure_member *member = &structure->members[n];
		struct member_use *use = &candidate->members[n];

		use->accesses[access->kind]++;
		use->first_byte =
		    MIN(use->first_byte, first - MIN(first, member->offset));
		use->last_byte = MAX(use->last_byte,
		    MIN(last - member->offset, MAX(member->size, 1) - 1));
		if (use->bit != NO_BIT)
			visit->members |= UINT64_C(1) << use->bit;
	}
}

static void
look_at(struct usage *usage, const struct span *span,
    const struct mt_event *access, struct state *state, unsigned among,
    uint64_t misses)
{
	struct candidate_set *set = usage->set;
	struct instance instance;
	struct place place;

	object_map_find_access(state->objects, access, &place);
	for (unsigned n = 0; n < set->count; n++) {
		struct visit *visit;

		if ((among >> n & 1) == 0 ||
		    !instances_find(set->candidates[n]->instances, access,
			&place, &instance))
			continue;
		set->by_site[access->site] |= 1u << n;
		visit = visit_of(usage, n, &instance, &place);
		if (span->passes[access->site])
			count_access(set->candidates[n], visit, access, misses);
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct usage *usage = (struct usage *)analysis;

	if (span->batch->process != usage->process ||
	    span->batch->thread != usage->thread)
		first_level_select(&usage->cache,
		    usage->process = span->batch->process,
		    usage->thread = span->batch->thread);
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];
		uint64_t misses;
		uint32_t runs;
		unsigned among;

		if (event->kind == MT_PREFETCH)
			first_level_touch(&usage->cache, event->address, 1);
		if (!is_access(event))
			continue;
		misses = first_level_touch(
		    &usage->cache, event->address, extent_bytes(event));
		usage->clock += misses;
		runs = usage->runs[event->site]++;
		among = misses != 0 || runs < FIRST_LOOKS ||
			runs % LOOK_INTERVAL == 0 ?
		    UINT8_MAX :
		    usage->set->by_site[event->site];
		if (among != 0)
			look_at(usage, span, event, state, among, misses);
	}
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct usage *usage = (struct usage *)analysis;

	(void)state;
	for (unsigned n = 0; n < usage->set->count; n++)
		for (size_t i = 0; i < OPEN_VISITS; i++)
			end_visit(usage, usage->set->candidates[n],
			    &usage->visits[n][i]);
}

void
usage_observe(struct session *session, const struct cache_geometry *first_level,
    struct candidate_set *set)
{
	static const struct analysis_methods methods = {
	    .take = take, .end_process = end_process};
	g_autofree struct usage *usage = g_new0(struct usage, 1);

	usage->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH),
	    .state = STATE_OBJECTS,
	    .needs_warming = true};
	usage->set = set;
	usage->visit_length = first_level->size / first_level->line / 2 + 1;
	usage->runs = g_new0(uint32_t, session->program->site_count);
	first_level_init(&usage->cache, first_level);
	analysis_run(session, &usage->analysis);
	first_level_clear(&usage->cache);
	g_free(usage->runs);
}
