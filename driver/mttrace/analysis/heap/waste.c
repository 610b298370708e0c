#include "analysis/heap/waste.h"

#include "state/extent.h"

struct step {
	const struct object *ended; /* NULL if the block begins. */
	uint64_t base, size;
	uint32_t copied;
	uint32_t due; /* It precedes the accesses after this block event. */
	bool is_carved, is_resized;
};

struct waste_queue {
	struct shadow_memory *usage;
	struct step *steps;
	size_t count, capacity;
	uint32_t block_events; /* In this slice so far. */
	waste_listener *listener;
	void *listener_data;
};

struct waste_queue *
waste_new(waste_listener *listener, void *data)
{
	struct waste_queue *queue = g_new(struct waste_queue, 1);

	*queue = (struct waste_queue){
	    usage_new(), .listener = listener, .listener_data = data};
	return queue;
}

void
waste_free(struct waste_queue *queue)
{
	shadow_free(queue->usage);
	g_free(queue->steps);
	g_free(queue);
}

void
waste_advance(struct waste_queue *queue)
{
	queue->block_events++;
}

static struct step *
add_step(struct waste_queue *queue, const struct range *block)
{
	if (queue->count == queue->capacity) {
		queue->capacity = 2 * queue->capacity + 1;
		queue->steps =
		    g_renew(struct step, queue->steps, queue->capacity);
	}
	queue->steps[queue->count] = (struct step){.base = block->base,
	    .size = block->requested,
	    .due = queue->block_events,
	    .is_carved = block->is_carved};
	return &queue->steps[queue->count++];
}

void
waste_begin_block(
    struct waste_queue *queue, const struct range *block, uint64_t copied)
{
	add_step(queue, block)->copied = MIN(copied, EXTENT_LIMIT);
}

void
waste_end_block(
    struct waste_queue *queue, const struct range *block, enum ending ending)
{
	struct step *step = add_step(queue, block);

	step->ended = block->object;
	step->due += ending == ENDS_LATER;
	step->is_resized = ending == ENDS_RESIZED;
}

/* A resize copies the old bytes, which is no waste of them. */
static void
take_step(struct waste_queue *queue, const struct step *step)
{
	if (step->ended == NULL) {
		usage_reset(
		    queue->usage, step->base, step->size, step->is_carved);
		usage_mark(queue->usage, step->base, step->copied, false);
		return;
	}
	struct waste waste =
	    usage_waste(queue->usage, step->base, step->size, step->is_carved);

	if (step->is_resized)
		waste.unread = 0;
	queue->listener(
	    queue->listener_data, step->ended, step->is_carved, waste);
}

void
waste_settle(struct waste_queue *queue, struct heap_scan *scan)
{
	for (size_t n = 0; n < queue->count; n++) {
		if (scan != NULL)
			heap_scan_mark(scan, queue->usage, queue->steps[n].due);
		take_step(queue, &queue->steps[n]);
	}
	if (scan != NULL)
		heap_scan_finish(scan, queue->usage);
	queue->count = queue->block_events = 0;
}
