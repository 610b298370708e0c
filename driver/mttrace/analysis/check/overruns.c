#include "analysis/check/overruns.h"

#include "analysis/check/heap.h"

/* A load of what an overrun stored past a block's end has the same cause. */
static bool
reads_spill(const struct block *block, const struct mt_event *event)
{
	return block != NULL && block->spill != NULL &&
	    block->spill->count != 0 && event->kind == MT_LOAD &&
	    event->address >= block->base &&
	    event->address + event->size <= block->spill_end;
}

void
report_overrun(struct checker *checker, const struct mt_event *event,
    enum cause cause, uint64_t start, uint64_t size)
{
	const struct site_facts *facts = &checker->sites.facts[event->site];
	struct block *block = heap_block_of(checker, start);
	struct finding model;

	if (cause == CAUSE_OUT_OF_OBJECT && reads_spill(block, event)) {
		block->spill->count++;
		return;
	}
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
	if (block != NULL && event->kind == MT_STORE &&
	    cause == CAUSE_OUT_OF_OBJECT) {
		block->spill = facts->finding;
		block->spill_end =
		    MAX(block->spill_end, event->address + event->size);
	}
}
