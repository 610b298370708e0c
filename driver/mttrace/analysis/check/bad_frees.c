#include "analysis/check/bad_frees.h"

#include "state/blocks.h"

static void
report(struct checker *checker, const struct mt_event *event, enum cause cause,
    const struct block *block)
{
	struct finding model;

	if (!checker_begin_finding(
		checker, event, PROBLEM_BAD_FREE, cause, &model))
		return;
	if (block != NULL) {
		model.object = block->object;
		model.start = block->base;
		model.size = block->size;
	} else {
		checker_name(checker, &model, event->address, 1);
	}
	finding_relate_block(checker,
	    checker_add_finding(checker,
		(struct finding_key){.parts = {line_key(model.position),
					 object_key(model.object)}},
		&model),
	    block);
}

/* A program's own operator new may be inlined down to malloc() in places. */
static bool
names_its_family(const struct checker *checker, uint32_t index)
{
	const struct mt_site *site = checker_site(checker, index);

	return site->owner != NULL && !(site->effects & MT_INNER) &&
	    !checker->sites.replaces_new &&
	    !g_str_has_prefix(site->position->function, "operator new") &&
	    !g_str_has_prefix(site->position->function, "operator delete");
}

/* Untraced code may have been given the address again, unseen. */
static bool
may_be_reallocated(const struct checker *checker, const struct block *block)
{
	return block->family != MT_POOL && !checker->heap->is_complete &&
	    block->opaque_calls != checker->opaque_calls;
}

static void
check_unknown(
    struct checker *checker, const struct mt_event *event, bool is_pool)
{
	const struct block *holder = heap_block_of(checker, event->address);
	struct place place;

	object_map_find(checker_objects(checker), event->address, &place);
	if (holder != NULL && !holder->is_freed &&
	    (holder->family == MT_POOL) == is_pool)
		report(checker, event, CAUSE_INTERIOR_FREE, holder);
	else if (is_pool || checker->sites.has_own_malloc)
		return;
	else if (place.object->kind == OBJECT_GLOBAL ||
	    place.object->kind == OBJECT_STACK)
		report(checker, event, CAUSE_WILD_FREE, NULL);
	else
		checker_snapshot(checker, &checker->heap->unknown_free, event);
}

bool
free_is_sound(struct checker *checker, const struct mt_event *event)
{
	enum mt_family family = site_family(checker_site(checker, event->site));
	const struct block *block =
	    g_hash_table_lookup(heap_table(checker->heap, family == MT_POOL),
		(void *)event->address);

	if (family == MT_MAPPING)
		return true;
	if (!(checker->sites.common_kinds & MT_TRACE_ALLOC) || event->site == 0)
		return block != NULL && !block->is_freed;
	if (block == NULL || (block->is_freed && block->family == MT_MAPPING)) {
		check_unknown(checker, event, family == MT_POOL);
		return false;
	}
	if (block->is_freed) {
		if (!may_be_reallocated(checker, block))
			report(checker, event, CAUSE_DOUBLE_FREE, block);
		return false;
	}
	if (block->family != family && names_its_family(checker, event->site) &&
	    names_its_family(checker, block->allocation.site))
		report(checker, event, CAUSE_MISMATCHED_FREE, block);
	return true;
}

void
bad_frees_note_signal(struct checker *checker, const struct mt_event *event)
{
	const struct snapshot *free = &checker->heap->unknown_free;

	if (free->process == NULL ||
	    free->stream != checker->span->batch->stream ||
	    !(checker->problems & PROBLEM_BIT(PROBLEM_BAD_FREE)) ||
	    !checker->span->passes[free->event.site] ||
	    snapshot_site(free)->position !=
		checker_site(checker, event->site)->position)
		return;
	findings_add(checker->findings,
	    (struct finding_key){
		PROBLEM_BAD_FREE, {line_key(snapshot_own_position(free))}},
	    &(struct finding){.problem = PROBLEM_BAD_FREE,
		.cause = CAUSE_WILD_FREE,
		.at = *free});
}
