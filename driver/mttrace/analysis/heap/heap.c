#include "analysis/heap/heap.h"

#include <string.h>

#include "analysis/heap/handed.h"
#include "analysis/heap/waste.h"

struct tally {
	struct heap_row row, unrecorded;
	uint64_t live_bytes;
	uint64_t peaks_seen; /* When `bytes_at_peak` was last right. */
};

struct thread_tally {
	uint64_t newest;  /* The mark of the block that it allocated last. */
	uint64_t resized; /* The size of the block that it is resizing. */
	struct handed handed;
};

struct heap_profile {
	struct analysis analysis;
	const struct mt_program *program;
	struct heap_totals totals;
	GArray *tallies; /* By the index of an object. */
	uint64_t peaks;	 /* How often the heap has reached a new height. */

	/* Of the current process. */
	struct waste_queue *waste;
	const struct range *freed; /* By the event that is being taken. */
	GArray *threads;	   /* By stream. */
	struct heap_timeline timeline;
	uint64_t clock; /* A block's `mark` is the value at its allocation. */
	uint64_t live_bytes;
	bool holds_peak, has_pool_frees;
	struct thread_tally *thread;
};

/* What an object holds is unchanged since the last peak, until it is asked. */
static struct tally *
tally_of(struct heap_profile *heap, const struct object *object)
{
	struct tally *tally;

	if (object->index >= heap->tallies->len)
		g_array_set_size(heap->tallies, object->index + 1);
	tally = &g_array_index(heap->tallies, struct tally, object->index);
	tally->row.object = tally->unrecorded.object = object;
	if (tally->peaks_seen != heap->peaks)
		tally->row.bytes_at_peak = tally->live_bytes;
	tally->peaks_seen = heap->peaks;
	return tally;
}

static void
set_live_bytes(struct heap_profile *heap, uint64_t bytes)
{
	heap->live_bytes = bytes;
	heap_timeline_set(&heap->timeline, bytes);
	if (bytes > heap->totals.sum.peak_bytes) {
		heap->totals.sum.peak_bytes = bytes;
		heap->peaks++;
		heap->holds_peak = true;
	}
}

static void
begin_usage(
    struct heap_profile *heap, const struct range *block, unsigned effects)
{
	uint64_t copied = effects & MT_RESIZES ?
	    MIN(heap->thread->resized, block->requested) :
	    0;

	heap->thread->resized = 0;
	if (heap->totals.knows_waste)
		waste_begin_block(heap->waste, block, copied);
}

static void
count_allocation(struct heap_profile *heap, struct range *block)
{
	struct tally *tally = tally_of(heap, block->object);
	struct heap_row *sum = &heap->totals.sum;

	tally->row.allocations++;
	tally->row.bytes += block->requested;
	if (block->family == MT_MAPPING)
		return;
	heap_timeline_extend(&heap->timeline, heap->clock, heap->live_bytes);
	block->mark = heap->thread->newest = ++heap->clock;
	tally->live_bytes += block->requested;
	tally->row.peak_bytes = MAX(tally->row.peak_bytes, tally->live_bytes);
	sum->allocations++;
	if (!block->is_carved) {
		sum->bytes += block->requested;
		set_live_bytes(heap, heap->live_bytes + block->requested);
	}
}

static bool
is_counted(const struct range *block)
{
	return block->mark != 0 && !block->is_inherited;
}

static unsigned
effects_of(const struct heap_profile *heap, const struct range *block)
{
	return heap->program->sites[block->site]->effects;
}

/*
 * Nothing is known of what untraced code does with the blocks that it keeps. A
 * block has no site if no traced code was running when it was allocated.
 */
static void
end_usage(struct heap_profile *heap, const struct range *block)
{
	enum ending ending = ENDS_LATER;

	if (heap->freed != NULL)
		ending = heap->thread->resized != 0 ? ENDS_RESIZED : ENDS_FREED;
	if (heap->totals.knows_waste && !block->is_handed && block->site != 0 &&
	    !(effects_of(heap, block) & MT_USED_INSIDE))
		waste_end_block(heap->waste, block, ending);
}

static void
count_waste(
    void *data, const struct object *object, bool is_carved, struct waste waste)
{
	struct heap_profile *heap = data;
	struct heap_row *row = &tally_of(heap, object)->row;

	row->untouched_bytes += waste.untouched;
	row->unread_bytes += waste.unread;
	if (!is_carved) {
		heap->totals.sum.untouched_bytes += waste.untouched;
		heap->totals.sum.unread_bytes += waste.unread;
	}
}

static void
count_end(struct heap_profile *heap, const struct range *block)
{
	struct tally *tally = tally_of(heap, block->object);

	tally->live_bytes -= block->requested;
	tally->row.freed++;
	tally->row.lifetimes += heap->clock - block->mark;
	end_usage(heap, block);
	if (!block->is_carved)
		set_live_bytes(heap, heap->live_bytes - block->requested);
}

/* The blocks that were carved from a block end before it does. */
static void
end_block(void *data, const struct range *block)
{
	struct heap_profile *heap = data;

	if (is_counted(block))
		count_end(heap, block);
	if (block == heap->freed)
		heap->freed = NULL;
}

static void
count_free(struct heap_profile *heap, const struct mt_event *event,
    struct state *state)
{
	const struct mt_site *site = heap->program->sites[event->site];
	struct place place;

	heap->has_pool_frees |= site->family == MT_POOL;
	heap->thread->resized = 0;
	if (!object_map_find_freed(state->objects, event, &place))
		return;
	if (place.range->family != MT_MAPPING)
		heap->freed = place.range;
	if (site->effects & MT_RESIZES)
		heap->thread->resized = place.range->requested;
	if (is_counted(place.range) &&
	    place.range->mark == heap->thread->newest) {
		tally_of(heap, place.object)->row.temporary++;
		heap->totals.sum.temporary++;
	}
}

/* A filter may name the call that allocated, or the one that chose the size. */
static bool
passes(const struct span *span, const struct mt_event *event,
    const struct range *block, const struct state *state)
{
	const struct mt_position *chooser = block->object->position;

	if (span->passes[event->site])
		return true;
	for (size_t n = state->stack->depth; chooser != NULL && n-- > 0;) {
		uint32_t caller = state->stack->frames[n].caller;
		const struct mt_position *at =
		    state->program->sites[caller]->position;

		if (at->line == chooser->line &&
		    strcmp(at->symbol, chooser->symbol) == 0)
			return span->passes[caller];
	}
	return false;
}

static void
take_block(struct heap_profile *heap, const struct span *span,
    const struct mt_event *event, struct state *state)
{
	struct range *block = object_map_newest(state->objects);

	blocks_listen(object_map_blocks(state->objects), end_block, heap);
	waste_advance(heap->waste);
	heap->freed = NULL;
	if (event->kind == MT_FREE) {
		count_free(heap, event, state);
	} else if (block != NULL) {
		if (block->family != MT_MAPPING)
			begin_usage(heap, block, effects_of(heap, block));
		if (passes(span, event, block, state))
			count_allocation(heap, block);
	}
}

static void
take_unrecorded_block(struct heap_profile *heap, const struct span *span,
    const struct mt_event *event, const struct state *state)
{
	const struct range *block = object_map_newest(state->objects);

	if (event->size == 0 || block == NULL ||
	    !passes(span, event, block, state))
		return;
	struct heap_row *row = &tally_of(heap, block->object)->unrecorded;

	row->allocations++;
	row->bytes += block->requested;
}

static void
take_external(struct heap_profile *heap, const struct mt_event *event,
    struct state *state)
{
	const struct mt_site *call = heap->program->sites[event->site];

	if (!handed_mark(&heap->thread->handed, call,
		object_map_blocks(state->objects)) &&
	    heap->totals.unfollowed_call == NULL)
		heap->totals.unfollowed_call = call;
}

static void
turn_to_stream(struct heap_profile *heap, uint32_t stream)
{
	if (stream >= heap->threads->len)
		g_array_set_size(heap->threads, stream + 1);
	heap->thread =
	    &g_array_index(heap->threads, struct thread_tally, stream);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct heap_profile *heap = (struct heap_profile *)analysis;

	heap->totals.knows_waste = analysis->events & MT_WANT_ACCESSES &&
	    heap->program->kinds & MT_TRACE_MEM;
	turn_to_stream(heap, span->batch->stream);
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (event->kind == MT_ALLOC || event->kind == MT_FREE)
			take_block(heap, span, event, state);
		else if (event->kind == MT_BLOCK)
			take_unrecorded_block(heap, span, event, state);
		else if (event->kind == MT_GAP)
			heap->totals.has_gaps = true;
		else if (!heap->totals.knows_waste)
			continue;
		else if (event->kind == MT_REGION)
			handed_add(&heap->thread->handed,
			    heap->program->sites[event->site], event->address);
		else if (event->kind == MT_EXTERNAL)
			take_external(heap, event, state);
	}
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct heap_profile *heap = (struct heap_profile *)analysis;

	(void)process;
	heap->waste = waste_new(count_waste, heap);
	heap->timeline = (struct heap_timeline){.length = 1};
	heap->clock = heap->live_bytes = 0;
	heap->holds_peak = heap->has_pool_frees = false;
}

static void
count_unfreed(void *data, const struct range *block)
{
	struct heap_profile *heap = data;
	struct heap_totals *totals = &heap->totals;
	uint64_t outermost = block->is_carved ? 0 : block->requested;

	if (!is_counted(block))
		return;
	struct heap_row *row = &tally_of(heap, block->object)->row;

	end_usage(heap, block);
	if (effects_of(heap, block) & MT_KEPT) {
		totals->kept_bytes += outermost;
	} else if (block->family == MT_DECLARED && !heap->has_pool_frees) {
		totals->untracked_bytes += block->requested;
	} else {
		row->leaked_blocks++;
		row->leaked_bytes += block->requested;
		totals->sum.leaked_blocks += !block->is_carved;
		totals->sum.leaked_bytes += outermost;
	}
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct heap_profile *heap = (struct heap_profile *)analysis;
	struct blocks *blocks = object_map_blocks(state->objects);

	heap->freed = NULL;
	blocks_listen(blocks, NULL, NULL);
	blocks_visit(blocks, count_unfreed, heap);
	waste_settle(heap->waste, NULL);
	for (unsigned n = 0; n < heap->tallies->len; n++) {
		const struct object *object =
		    g_array_index(heap->tallies, struct tally, n).row.object;

		if (object != NULL)
			tally_of(heap, object)->live_bytes = 0;
	}
	if (heap->holds_peak) {
		memcpy(heap->totals.periods, heap->timeline.periods,
		    sizeof(heap->totals.periods));
		heap->totals.period_count = heap->timeline.count;
	}
	g_array_set_size(heap->threads, 0);
	g_clear_pointer(&heap->waste, waste_free);
}

static void *
new_part(const struct analysis *analysis)
{
	return heap_scan_new(((const struct heap_profile *)analysis)->program);
}

static void
merge(struct analysis *analysis, void *part)
{
	waste_settle(((struct heap_profile *)analysis)->waste, part);
}

static void
end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	heap_scan_free(part);
}

struct heap_profile *
heap_profile_new(const struct mt_program *program)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process,
	    .scan = heap_scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part};
	struct heap_profile *heap = g_new0(struct heap_profile, 1);

	heap->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES | MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) |
		MT_WANT(MT_REGION) | MT_WANT(MT_EXTERNAL) | MT_WANT(MT_GAP) |
		MT_WANT(MT_BLOCK),
	    .state = STATE_OBJECTS};
	heap->program = program;
	heap->tallies = g_array_new(false, true, sizeof(struct tally));
	heap->threads = g_array_new(false, true, sizeof(struct thread_tally));
	return heap;
}

void
heap_ignore_accesses(struct heap_profile *heap)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process};

	heap->analysis.methods = &methods;
	heap->analysis.events = MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE);
}

void
heap_profile_free(struct heap_profile *heap)
{
	g_clear_pointer(&heap->waste, waste_free);
	g_array_unref(heap->tallies);
	g_array_unref(heap->threads);
	g_free(heap);
}

struct analysis *
heap_analysis(struct heap_profile *heap)
{
	return &heap->analysis;
}

const struct heap_totals *
heap_totals(const struct heap_profile *heap)
{
	return &heap->totals;
}

GArray *
heap_rows(const struct heap_profile *heap, enum heap_part part)
{
	GArray *rows = g_array_new(false, false, sizeof(struct heap_row));

	for (unsigned n = 0; n < heap->tallies->len; n++) {
		const struct tally *tally =
		    &g_array_index(heap->tallies, struct tally, n);
		const struct heap_row *row =
		    part == HEAP_UNRECORDED ? &tally->unrecorded : &tally->row;

		if (row->allocations != 0 &&
		    (part == HEAP_UNRECORDED ||
			row->object->is_mapping == (part == HEAP_MAPPINGS)))
			g_array_append_vals(rows, row, 1);
	}
	return rows;
}
