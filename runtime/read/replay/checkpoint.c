#include "replay/checkpoint.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Checkpoints take no more memory than this fraction of the log's length. */
#define LOG_PER_CHECKPOINT_BYTE 256

static size_t
checkpoint_size(const struct stream *stream)
{
	return sizeof(struct checkpoint) +
	    (stream->stack.frames.count +
		stream->decoder->parking.frame_count) *
	    sizeof(struct saved_frame);
}

static struct saved_frame
save_frame(struct frame frame, uint64_t coroutine)
{
	uint32_t group =
	    frame.route != NULL ? route_number(frame.route) : PLAN_NONE;

	frame.route = NULL;
	return (struct saved_frame){frame, group, coroutine};
}

static struct frame
restore_frame(struct decoder *decoder, const struct saved_frame *saved)
{
	struct frame frame = saved->frame;

	if (saved->group != PLAN_NONE)
		frame.route = code_cache_route(
		    &decoder->cache, frame.image, saved->group);
	return frame;
}

static void
save_parked(const struct parked *parked, void *argument)
{
	struct checkpoint *saved = argument;

	for (size_t i = 0; i < parked->count; i++)
		saved->frames[saved->count + saved->parked_count++] =
		    save_frame(parked->frames[i], parked->token);
}

static void
restore_parked(struct decoder *decoder, const struct checkpoint *saved)
{
	const struct saved_frame *frames = saved->frames + saved->count;

	for (size_t first = 0, end = 0; first < saved->parked_count;
	    first = end) {
		struct parked *parked;

		while (end < saved->parked_count &&
		    frames[end].coroutine == frames[first].coroutine)
			end++;
		parked = parking_add(
		    &decoder->parking, frames[first].coroutine, end - first);
		for (size_t i = first; i < end; i++)
			parked->frames[i - first] =
			    restore_frame(decoder, &frames[i]);
	}
}

struct checkpoint *
checkpoint_take(const struct stream *stream)
{
	const struct stack *stack = &stream->stack;
	struct checkpoint *saved = malloc(checkpoint_size(stream));

	if (saved == NULL)
		fail_for_memory();
	*saved = (struct checkpoint){.part = stream->log.next,
	    .time = stream->time,
	    .token = stack->token,
	    .ticks = stack->ticks,
	    .sequence = stream->log.sequence,
	    .is_lost = stream->is_lost,
	    .is_closed = stream->is_closed,
	    .count = stack->frames.count};
	if (stream->dynamic != NULL) {
		saved->dynamic_group = route_number(stream->dynamic->route);
		saved->dynamic_tag = stream->dynamic->node->tag;
	}
	for (size_t i = 0; i < saved->count; i++)
		saved->frames[i] = save_frame(stack->frames.items[i], 0);
	parking_visit(&stream->decoder->parking, save_parked, saved);
	return saved;
}

void
checkpoint_offer(struct stream *stream)
{
	struct trace *trace = stream->decoder->trace;
	struct part_notes *notes = &trace->notes[stream->log.next];
	struct checkpoint *saved, *none = NULL;

	if (!trace_has_checkpoints(trace) ||
	    stream->unsaved < checkpoint_size(stream) * LOG_PER_CHECKPOINT_BYTE)
		return;
	stream->unsaved = 0;
	if (notes->checkpoint != NULL)
		return;
	saved = checkpoint_take(stream);
	if (!atomic_compare_exchange_strong(&notes->checkpoint, &none, saved))
		free(saved);
}

void
checkpoint_restore_frames(
    struct stream *stream, const struct checkpoint *saved, size_t count)
{
	stack_empty(&stream->stack);
	for (size_t i = 0; i < count; i++) {
		struct frame frame =
		    restore_frame(stream->decoder, &saved->frames[i]);

		stack_restore(&stream->stack, &frame);
	}
}

void
checkpoint_restore(struct stream *stream, const struct checkpoint *saved)
{
	struct code_cache *cache = &stream->decoder->cache;

	checkpoint_restore_frames(stream, saved, saved->count);
	restore_parked(stream->decoder, saved);
	log_reader_move(&stream->log, saved->part, saved->sequence);
	stream->time = saved->time;
	stream->stack.token = saved->token;
	stream->stack.ticks = saved->ticks;
	stream->is_lost = saved->is_lost;
	stream->is_closed = saved->is_closed;
	stream->dynamic = saved->dynamic_tag == 0 ?
	    NULL :
	    code_cache_path(cache,
		code_cache_route(cache, stack_top(&stream->stack)->image,
		    saved->dynamic_group),
		saved->dynamic_tag);
}
