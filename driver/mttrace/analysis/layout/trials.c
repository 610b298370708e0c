/*
 * Each trial has a cache of its own. Accesses are gathered with the instances
 * that they are in, and then each trial takes them all, so that its cache stays
 * in the host's.
 */
#include "analysis/layout/trials.h"

#include <sys/param.h>

#include "analysis/analysis.h"
#include "analysis/layout/first_level.h"
#include "analysis/layout/heap_shift.h"
#include "state/extent.h"

/* What a trial allocates anew goes here, where no program has memory. */
#define NEW_MEMORY (UINT64_C(1) << 60)

enum { GATHERED = 2048 };

struct access {
	uint64_t address;
	uint32_t size;
	uint8_t candidates; /* Those that it is in an instance of. */
	bool is_counted;
};

struct model {
	struct trial *trial;
	const struct structure *structure;
	struct first_level cache;
	int64_t saving; /* In each block of the heap that has an instance. */
};

struct replayed_candidate {
	struct model *models;
	unsigned count;
	struct heap_shift *heap;
	bool shifts_heap;
	/* These go with the gathered accesses. */
	struct instance instances[GATHERED];
	uint64_t ranks[GATHERED];
};

struct replay {
	struct analysis analysis;
	struct candidate_set *set;
	const struct mt_process *process;
	uint32_t thread;
	struct access accesses[GATHERED];
	size_t count;
	struct replayed_candidate candidates[CANDIDATES_IN_A_PASS];
};

/* Aligning at most doubles a size, so doubled addresses cannot overlap. */
static uint64_t
new_base(
    const struct model *model, const struct instance *instance, uint64_t rank)
{
	const struct trial *trial = model->trial;
	uint64_t home = instance->home_base, inside = instance->base - home;

	if (instance->home == IN_ARRAY)
		inside =
		    inside / model->structure->size * trial->arrangement->size;
	if (trial->kind != TRIAL_ALIGN)
		return (instance->home == IN_ARRAY ? home + inside :
						     instance->base) -
		    rank * model->saving;
	if (instance->home == IN_OTHER)
		return instance->base;
	return NEW_MEMORY + roundup(2 * home, trial->alignment) +
	    (instance->home == IN_ARRAY ? inside : 0);
}

static uint64_t
touch_members(struct model *model, const struct access *access, uint64_t first,
    uint64_t base)
{
	const struct structure *structure = model->structure;
	const uint64_t *offsets = model->trial->arrangement->offsets;
	uint64_t end = first + access->size, misses = 0;

	for (unsigned n = structure_member_at(structure, first);
	    n < structure->count && structure->members[n].offset < end; n++) {
		const struct structure_member *member = &structure->members[n];
		uint64_t from = MAX(first, member->offset);
		uint64_t to = structure->has_tail && n + 1 == structure->count ?
		    end :
		    MIN(end, member->offset + member->size);

		if (from < to)
			misses += first_level_touch(&model->cache,
			    offsets[n] == OFFSET_APART ?
				NEW_MEMORY + access->address + (from - first) :
				base + offsets[n] + (from - member->offset),
			    member->bits != 0 ? 1 : to - from);
	}
	return misses;
}

/* An access to many elements, such as a memset(), shrinks with them. */
static uint64_t
touch_instance(struct model *model, const struct access *access,
    const struct instance *instance, uint64_t rank)
{
	uint64_t size = model->structure->size,
		 new_size = model->trial->arrangement->size;
	uint64_t first = access->address - instance->base;
	uint64_t base = new_base(model, instance, rank), count, misses;

	if (first + access->size <= size || model->structure->has_tail)
		return touch_members(model, access, first, base);
	if (instance->home != IN_ARRAY)
		return first_level_touch(
		    &model->cache, base + first, access->size);
	count = howmany(first + access->size, size);
	misses = first_level_touch(&model->cache, base, count * new_size);
	if (model->trial->kind == TRIAL_SPLIT)
		misses += first_level_touch(&model->cache,
		    NEW_MEMORY + instance->base, count * (size - new_size));
	return misses;
}

static void
replay_gathered(const struct replay *replay, unsigned n, struct model *model)
{
	const struct replayed_candidate *candidate = &replay->candidates[n];
	uint64_t misses = 0;

	for (size_t i = 0; i < replay->count; i++) {
		const struct access *access = &replay->accesses[i];
		uint64_t rank = candidate->ranks[i];

		misses += access->is_counted *
		    (access->candidates >> n & 1 ?
			    touch_instance(
				model, access, &candidate->instances[i], rank) :
			    first_level_touch(&model->cache,
				access->address - rank * model->saving,
				access->size));
	}
	model->trial->misses += misses;
}

/* `instance` is the one that the access is in, or NULL. */
static uint64_t
rank_of(struct heap_shift *heap, const struct access *access,
    const struct instance *instance)
{
	if (instance == NULL)
		return heap_shift_rank(heap, access->address);
	if (instance->home == IN_OWN_BLOCK)
		heap_shift_use(heap, instance->home_base);
	return heap_shift_rank(heap, instance->base);
}

static void
flush(struct replay *replay)
{
	for (unsigned n = 0; n < replay->set->count; n++) {
		struct replayed_candidate *candidate = &replay->candidates[n];

		for (size_t i = 0; candidate->shifts_heap && i < replay->count;
		    i++)
			candidate->ranks[i] =
			    rank_of(candidate->heap, &replay->accesses[i],
				replay->accesses[i].candidates >> n & 1 ?
				    &candidate->instances[i] :
				    NULL);
		for (unsigned i = 0; i < candidate->count; i++)
			replay_gathered(replay, n, &candidate->models[i]);
	}
	replay->count = 0;
}

static void
select_thread(struct replay *replay, const struct mt_batch *batch)
{
	flush(replay);
	replay->process = batch->process;
	replay->thread = batch->thread;
	for (unsigned n = 0; n < replay->set->count; n++)
		for (unsigned i = 0; i < replay->candidates[n].count; i++)
			first_level_select(
			    &replay->candidates[n].models[i].cache,
			    batch->process, batch->thread);
}

static unsigned
find_instances(struct replay *replay, const struct mt_event *event,
    struct state *state, unsigned among)
{
	unsigned found = 0;
	struct place place;

	object_map_find_access(state->objects, event, &place);
	for (unsigned n = 0; n < replay->set->count; n++)
		if (among >> n & 1 &&
		    instances_find(replay->set->candidates[n]->instances, event,
			&place,
			&replay->candidates[n].instances[replay->count]))
			found |= 1u << n;
	return found;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct replay *replay = (struct replay *)analysis;

	if (span->batch->process != replay->process ||
	    span->batch->thread != replay->thread)
		select_thread(replay, span->batch);
	for (size_t i = 0; i < span->count; i++) {
		struct mt_event event = span->events[i];
		bool is_prefetch = event.kind == MT_PREFETCH;
		unsigned among =
		    is_prefetch ? UINT8_MAX : replay->set->by_site[event.site];

		if (!is_access(&event) && !is_prefetch)
			continue;
		event.size = is_prefetch ? 1 : extent_bytes(&event);
		replay->accesses[replay->count] = (struct access){event.address,
		    event.size,
		    among != 0 ? find_instances(replay, &event, state, among) :
				 0,
		    !is_prefetch && span->passes[event.site]};
		if (++replay->count == GATHERED)
			flush(replay);
	}
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct replay *replay = (struct replay *)analysis;

	for (unsigned n = 0; n < replay->set->count; n++) {
		const struct candidate *observed = replay->set->candidates[n];
		struct replayed_candidate *candidate = &replay->candidates[n];

		candidate->heap =
		    heap_shift_new(observed->blocks->pdata[process->index],
			observed->block_size);
		candidate->shifts_heap = false;
		for (unsigned i = 0; i < candidate->count; i++) {
			struct model *model = &candidate->models[i];

			model->saving = model->trial->kind == TRIAL_ALIGN ?
			    0 :
			    heap_shift_saving(candidate->heap,
				(int64_t)(model->structure->size -
				    model->trial->arrangement->size));
			candidate->shifts_heap |= model->saving != 0;
		}
	}
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct replay *replay = (struct replay *)analysis;

	(void)state;
	flush(replay);
	for (unsigned n = 0; n < replay->set->count; n++)
		heap_shift_free(replay->candidates[n].heap);
}

static void
add_models(struct replayed_candidate *candidate,
    const struct candidate *observed, const struct cache_geometry *geometry)
{
	candidate->count = observed->trials->len;
	candidate->models = g_new0(struct model, candidate->count);
	for (unsigned n = 0; n < candidate->count; n++) {
		candidate->models[n].trial =
		    &g_array_index(observed->trials, struct trial, n);
		candidate->models[n].structure = observed->structure;
		first_level_init(&candidate->models[n].cache, geometry);
	}
}

void
trials_replay(struct session *session, const struct cache_geometry *first_level,
    struct candidate_set *set)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process};
	g_autofree struct replay *replay = g_new0(struct replay, 1);

	replay->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH),
	    .state = STATE_OBJECTS,
	    .needs_warming = true,
	    .is_done = true};
	replay->set = set;
	for (unsigned n = 0; n < set->count; n++) {
		add_models(
		    &replay->candidates[n], set->candidates[n], first_level);
		replay->analysis.is_done &= replay->candidates[n].count == 0;
	}
	analysis_run(session, &replay->analysis);
	for (unsigned n = 0; n < set->count; n++) {
		for (unsigned i = 0; i < replay->candidates[n].count; i++)
			first_level_clear(
			    &replay->candidates[n].models[i].cache);
		g_free(replay->candidates[n].models);
	}
}
