#include "analysis/check/overruns.h"

#include "analysis/check/heap.h"

/* How far past a block's end its later overruns are taken to have one cause. */
#define SMALL_SPILL 8

/*
 * A block that is a little too short is overrun by each line that uses it. And
 * to load what an overrun has stored, however far out, is no new mistake.
 */
static bool
follows_overrun(const struct block *block, const struct mt_event *event)
{
	const struct finding *first = block != NULL ? block->spill : NULL;
	uint64_t end = event->address + event->size;

	if (first == NULL || first->count == 0 ||
	    first->at.event.site == event->site || event->address < block->base)
		return false;
	if (event->kind == MT_LOAD)
		return end <= MAX(block->spill_end,
				  block->base + block->size + SMALL_SPILL);
	return first->at.event.kind == MT_STORE &&
	    end <= block->base + block->size + SMALL_SPILL;
}

static void
note_spill(
    struct block *block, const struct mt_event *event, struct finding *finding)
{
	if (event->kind == MT_STORE || block->spill == NULL)
		block->spill = finding;
	if (event->kind == MT_STORE)
		block->spill_end =
		    MAX(block->spill_end, event->address + event->size);
}

void
report_overrun(struct checker *checker, const struct mt_event *event,
    enum cause cause, uint64_t start, uint64_t size)
{
	const struct site_facts *facts = &checker->sites.facts[event->site];
	struct block *block = heap_block_of(checker, start);
	struct finding model;

	if (cause == CAUSE_OUT_OF_OBJECT && follows_overrun(block, event))
		return;
	if (checker_begin_finding(
		checker, event, PROBLEM_OVERRUN, cause, &model)) {
		model.start = start;
		model.size = size;
		checker_name(checker, &model, start, size);
		finding_relate_block(checker,
		    checker_add_finding(checker,
			(struct finding_key){
			    .parts = {line_key(model.position),
				object_key(model.object), model.field}},
			&model),
		    block);
	}
	if (block != NULL && cause == CAUSE_OUT_OF_OBJECT &&
	    event->address >= block->base)
		note_spill(block, event, facts->finding);
}
