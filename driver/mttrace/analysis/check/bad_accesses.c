#include "analysis/check/bad_accesses.h"

#include "analysis/check/heap.h"
#include "analysis/check/members.h"
#include "analysis/check/overruns.h"

/*
 * Code that moves a buffer adds the distance to its old pointers. They then
 * land further from their bounds than this.
 */
#define MAX_STRAY (UINT64_C(1) << 20)

#define RED_REACH (UINT64_C(32) << 10)
#define MAX_SEARCHES 32 /* Of all freed blocks, for one finding. */

/* Reports an overrun of the block or variable that has the byte at `inside`. */
static void
report_overrun_of(
    struct checker *checker, const struct mt_event *event, uint64_t inside)
{
	const struct block *block = heap_block_of(checker, inside);
	struct place place;

	object_map_find(checker_objects(checker), inside, &place);
	report_overrun(checker, event, CAUSE_OUT_OF_OBJECT,
	    block != NULL ? block->base : place.base,
	    block != NULL ? block->size : place.size);
}

/* The block may have been freed, or grown, since the bound was taken. */
static bool
leaves_block(
    struct checker *checker, const struct mt_event *event, struct bound *bound)
{
	const struct mt_site *site = checker_site(checker, bound->site);
	const struct block *block = g_hash_table_lookup(
	    heap_table(checker->heap, site->family == MT_POOL),
	    (void *)bound->start);

	if (block == NULL || block->is_freed ||
	    block->allocation.site != bound->site)
		return false;
	bound->size = block->size;
	return !bound_holds(bound, event) &&
	    !checker_is_in_allocator(checker, event);
}

static bool
report_if_astray(
    struct checker *checker, const struct mt_event *event, struct bound *bound)
{
	const struct mt_site *origin = checker_site(checker, bound->site);
	bool is_member =
	    origin->provenance & (MT_MEMBER_BOUND | MT_UNSURE_BOUND);

	if (event->address - bound->start + MAX_STRAY >
		bound->size + 2 * MAX_STRAY &&
	    !(event->flags & MT_FAULTED))
		return false;
	if (is_member ? !leaves_member(checker, event, bound) :
			origin->kind == MT_ALLOC &&
		    !leaves_block(checker, event, bound))
		return false;
	report_overrun(checker, event,
	    is_member ? CAUSE_OUT_OF_MEMBER : CAUSE_OUT_OF_OBJECT, bound->start,
	    bound->size);
	return true;
}

/* Code may walk through all the blocks of a pool, if they are structures. */
static bool
may_sweep_pool(
    struct checker *checker, const struct mt_event *event, uint64_t last)
{
	return (*byte_states_at(checker->states, last) & BYTE_POOL) &&
	    checker_site(checker, event->site)->type != NULL;
}

/* Two accesses from one base are in one object, so no last byte parts them. */
static bool
walks_within_object(struct checker *checker, const struct mt_event *event,
    struct site_facts *facts)
{
	uint64_t previous = facts->walk_address;
	uint64_t low = MIN(previous, event->address);
	uint64_t distance = MAX(previous, event->address) - low;

	if (walk_takes_short_step(checker, facts, event->address))
		return true;
	facts->walk_address = event->address;
	uint64_t last =
	    low + byte_states_find(checker->states, low, distance, BYTE_LAST);

	if (last == low + distance || may_sweep_pool(checker, event, last) ||
	    checker_is_in_allocator(checker, event))
		return true;
	struct place place;

	object_map_find(checker_objects(checker), previous, &place);
	if (place.object->kind == OBJECT_UNKNOWN)
		return true;
	report_overrun_of(checker, event, previous);
	return false;
}

bool
access_obeys_bounds(struct checker *checker, const struct mt_event *event)
{
	struct site_facts *facts = &checker->sites.facts[event->site];
	struct bound *bound = NULL;

	if (facts->provenance & MT_BOUNDED)
		bound = &checker->stream->bounds[MT_BOUND_OF_ACCESS];
	else if (facts->base_slot != NO_SLOT &&
	    (checker->frame->traits & TRAIT_OF_SLOT(facts->base_slot)))
		bound = &checker->frame->bounds[facts->base_slot];
	if (bound != NULL && bound->site != 0)
		return bound_holds(bound, event) ||
		    !report_if_astray(checker, event, bound);
	return !(facts->provenance & MT_WALKS) ||
	    walks_within_object(checker, event, facts);
}

/* Whether the memory may have been given out again without an event. */
static bool
may_be_reused(const struct checker *checker, const struct mt_event *event,
    const struct block *block)
{
	if (event->flags & MT_FAULTED)
		return false;
	if (block == NULL)
		return !checker->heap->is_complete;
	if (block->family == MT_POOL)
		return false;
	if (block->size >= LARGE_BLOCK)
		return block->untraced_calls != checker->untraced_calls;
	return !checker->heap->is_complete &&
	    block->untraced_calls != checker->untraced_calls;
}

/* Threads that meet in untraced code may be merged in the wrong order. */
static bool
may_be_misordered(const struct checker *checker, const struct block *block)
{
	if (block == NULL)
		return checker->stream->is_unordered;
	return block->release.thread != checker->span->batch->thread &&
	    (checker->stream->is_unordered || block->was_freed_unordered);
}

static void
report_freed(struct checker *checker, const struct mt_event *event,
    const struct block *block)
{
	struct finding_key key = {0};
	struct finding model;
	struct place nowhere;

	if (!checker_begin_finding(checker, event, PROBLEM_USE_AFTER_FREE,
		block != NULL && block->was_moved ? CAUSE_MOVED : CAUSE_FREED,
		&model))
		return;
	object_map_find(checker_objects(checker), 0, &nowhere);
	model.field = object_map_field(checker_objects(checker), &nowhere,
	    MIN(event->size, MAX_STRAY), event->site);
	key.parts[0] = line_key(model.position);
	if (block != NULL) {
		struct snapshot free = snapshot_of_ref(checker_state(checker),
		    &block->release, (struct mt_event){0});

		model.object = block->object;
		model.start = block->base;
		model.size = block->size;
		key = (struct finding_key){
		    .parts = {line_key(snapshot_own_position(&free)),
			object_key(block->object)}};
	}
	finding_relate_block(
	    checker, checker_add_finding(checker, key, &model), block);
}

static void
diagnose_freed(
    struct checker *checker, const struct mt_event *event, uint64_t address)
{
	const struct site_facts *facts = &checker->sites.facts[event->site];
	const struct block *block = heap_block_of(checker, address);

	if (block == NULL && checker->heap->is_complete &&
	    (facts->finding == NULL || facts->finding->count < MAX_SEARCHES))
		block = heap_search_freed(checker->heap, address);
	if (may_be_reused(checker, event, block) ||
	    (block == NULL && facts->finding == NULL)) {
		byte_states_change(checker->states,
		    block != NULL ? block->base : address,
		    block != NULL ? block->size : 1, ~BYTE_FORBIDDEN, 0);
		return;
	}
	if (!may_be_misordered(checker, block))
		report_freed(checker, event, block);
}

/* A pool may keep its own structures between its blocks. */
static bool
is_pool_header(
    struct checker *checker, const struct mt_event *event, uint64_t last)
{
	const struct mt_site *site = checker_site(checker, event->site);

	return site->type != NULL && event->address - site->type_offset > last;
}

/*
 * An address far from any known block may still be in a block: one from before
 * the trace began, or one whose allocation by another thread comes later in the
 * merged order. Programs reach such blocks through members and library calls,
 * and not by a plain index.
 */
static bool
is_plain_index(const struct checker *checker, const struct mt_event *event)
{
	const struct mt_site *site = checker_site(checker, event->site);

	return site->type == NULL && site->name[0] != '\0' &&
	    strcmp(site->name, mt_kind_name(event->kind)) == 0 &&
	    !(checker->stream->is_unordered && checker->process->threads > 1);
}

static void
diagnose_red(
    struct checker *checker, const struct mt_event *event, uint64_t address)
{
	struct byte_states *states = checker->states;
	bool is_pool = *byte_states_at(states, address) & BYTE_POOL;
	uint64_t below = byte_states_find_below(
	    states, address, RED_REACH, BYTE_LAST | BYTE_FREED);
	uint64_t above =
	    address + byte_states_find(states, address, MAX_STRIDE, BYTE_FIRST);
	bool has_below =
	    below != 0 && !(*byte_states_at(states, below) & BYTE_FREED);
	bool has_above = above - address < MAX_STRIDE &&
	    !(*byte_states_at(states, above) & BYTE_FREED);

	if (is_pool && (!has_below || is_pool_header(checker, event, below)))
		return;
	if (!has_above && address - below > MAX_STRIDE &&
	    !is_plain_index(checker, event))
		return;
	if (has_below && (!has_above || address - below <= above - address))
		report_overrun_of(checker, event, below);
	else if (has_above)
		report_overrun_of(checker, event, above);
	else if (checker->heap->is_complete)
		report_overrun(checker, event, CAUSE_OUT_OF_OBJECT, 0, 0);
}

/* Clearing a whole pool is no overrun of its first block. */
static bool
clears_pool(
    struct checker *checker, const struct mt_event *event, uint64_t address)
{
	const struct block *block = heap_block_of(checker, address);

	return (*byte_states_at(checker->states, address) & BYTE_POOL) &&
	    strstr(checker_site(checker, event->site)->name, "memset") !=
	    NULL &&
	    (block == NULL || event->size >= 4 * block->size);
}

void
access_diagnose(
    struct checker *checker, const struct mt_event *event, uint64_t size)
{
	struct byte_states *states = checker->states;
	uint64_t last =
	    byte_states_find(states, event->address, size - 1, BYTE_LAST);
	uint64_t forbidden =
	    byte_states_find(states, event->address, size, BYTE_FORBIDDEN);
	uint64_t address = event->address + MIN(last, forbidden);
	unsigned state = *byte_states_at(states, address);

	if (checker_is_in_allocator(checker, event) ||
	    clears_pool(checker, event, address) ||
	    ((state & BYTE_FORBIDDEN) &&
		!(checker->sites.common_kinds & MT_TRACE_ALLOC)))
		return;
	if (state & BYTE_FREED)
		diagnose_freed(checker, event, address);
	else if (state & BYTE_RED)
		diagnose_red(checker, event, address);
	else
		report_overrun_of(checker, event, address);
}

void
access_diagnose_fault(struct checker *checker, const struct mt_event *event)
{
	const struct block *block =
	    heap_search_freed(checker->heap, event->address);

	if (block != NULL && block->family == MT_MAPPING)
		report_freed(checker, event, block);
}
