#include "replay/skip.h"

#include <stdlib.h>

#include "replay/checkpoint.h"
#include "replay/decode.h"
#include "replay/tail_calls.h"

enum { DEPTH_UNKNOWN, DEPTH_OF_GAP };

static const struct checkpoint *
save(struct skipper *skipper)
{
	free(skipper->saved);
	skipper->saved = NULL;
	return skipper->saved = checkpoint_take(&skipper->stream);
}

/* As chunk.shallowest. The part must not be the first of its stream. */
static unsigned
shallowest(const struct trace *trace, size_t part)
{
	const struct chunk *chunk = &trace->log.items[part].chunk;

	if (chunk->sequence != trace->log.items[part - 1].chunk.sequence + 1)
		return DEPTH_OF_GAP;
	return chunk->type == CHUNK_LOG ? chunk->shallowest : DEPTH_UNKNOWN;
}

/*
 * Returns the next part that must be replayed on the way from `first` to `end`:
 * the last of the shallowest, before any whose depth is not known.
 */
static size_t
next_needed(const struct trace *trace, size_t first, size_t end)
{
	const struct chunk *chunk = &trace->log.items[first].chunk;
	unsigned least = chunk->type == CHUNK_LOG ? chunk->shallowest : 0;
	size_t needed = first;

	/* A coroutine may be resumed at any depth. */
	if (trace_switches_stacks(trace))
		return first;
	for (size_t part = trace_next_part(trace, first);
	    least != DEPTH_UNKNOWN && part < end &&
	    shallowest(trace, part) != DEPTH_UNKNOWN;
	    part = trace_next_part(trace, part))
		if (shallowest(trace, part) <= least) {
			least = shallowest(trace, part);
			needed = part;
		}
	return needed;
}

/* A frame with no token is one deeper than the thread's token says. */
static uint32_t
restart_depth(const struct log_restart *restart)
{
	return TOKEN_DEPTH(restart->token) + (restart->old_token == 0);
}

static void
read_item(struct stream *stream)
{
	stream_read_item(stream);
	batch_empty(stream->decoder->batch);
}

/* How many of the checkpoint's frames are further out than this depth. */
static size_t
count_outside(const struct checkpoint *saved, uint32_t depth)
{
	size_t count = saved->count;

	while (count != 0 &&
	    (saved->frames[count - 1].frame.token == 0 ||
		TOKEN_DEPTH(saved->frames[count - 1].frame.token) >= depth))
		count--;
	return count;
}

/*
 * Puts the saved frames under the one that is about to restart. The frames that
 * reached it by tail calls have no depth of their own, so the skipped parts may
 * have changed those. Returns false if they may have.
 */
static bool
join(struct stream *stream, const struct checkpoint *saved,
    const struct log_restart *restart)
{
	const struct trace *trace = stream->decoder->trace;
	const struct image *image = trace_image(trace, restart->function);
	size_t outside = count_outside(saved, restart_depth(restart));
	size_t same = outside;

	if (image == NULL)
		return false;
	stream->dynamic = NULL;
	if (!is_tail_called(trace, image->function)) {
		checkpoint_restore_frames(stream, saved, outside);
		return true;
	}
	while (same < saved->count && saved->frames[same].frame.exit != NULL)
		same++;
	if (restart->group == 0 || same == saved->count ||
	    saved->frames[same].frame.image != image ||
	    may_recur_by_tail_calls(trace, image->function))
		return false;
	checkpoint_restore_frames(stream, saved, same + 1);
	if (!stack_top(&stream->stack)->is_inherited)
		stack_top(&stream->stack)->token = restart->old_token;
	stack_top(&stream->stack)->escape = 0;
	return true;
}

/* Reads a part with no stack, up to its shallowest restart or its first gap. */
static bool
find_join(struct stream *stream, const struct checkpoint *saved, size_t part)
{
	const struct trace *trace = stream->decoder->trace;
	struct log_reader *log = &stream->log;

	stack_empty(&stream->stack);
	stream->dynamic = NULL;
	stream->is_lost = true;
	stream->unsaved = 0; /* This state is no checkpoint. */
	log_reader_move(log, part, trace->log.items[part - 1].chunk.sequence);
	log->last = trace_next_part(trace, part);
	if (!stream_load_part(stream))
		return false;
	for (; stream_has_item(stream); read_item(stream)) {
		const struct log_restart *restart = (const void *)log->at;

		if (log->follows_gap || *log->at == TAG_GAP ||
		    *log->at == TAG_LEAVE)
			return true;
		if (*log->at == TAG_RESTART &&
		    restart_depth(restart) < shallowest(trace, part))
			return join(stream, saved, restart);
	}
	return false;
}

static void
advance(struct skipper *skipper, size_t end)
{
	const struct trace *trace = skipper->decoder.trace;
	struct stream *stream = &skipper->stream;

	while (stream->log.next < end) {
		size_t first = stream->log.next;
		size_t part = next_needed(trace, first, end);

		if (part == first) {
			stream->log.last = trace_next_part(trace, part);
			stream_load_part(stream);
		} else if (!find_join(stream, save(skipper), part)) {
			/* Find by halves where the frames changed. */
			size_t middle =
			    trace_part_of(trace, first + (part - first) / 2);

			checkpoint_restore(stream, skipper->saved);
			advance(skipper, trace_next_part(trace, middle));
		}
		while (stream_has_item(stream))
			read_item(stream);
	}
}

static void
prepare(struct skipper *skipper, const struct stream *stream)
{
	const struct decoder *real = stream->decoder;

	skipper->batch.program = real->batch->program;
	decoder_open(&skipper->decoder, real->trace, &skipper->batch);
	stream_clear(&skipper->stream);
	parking_clear(&skipper->decoder.parking);
	stream_init(&skipper->stream, &skipper->decoder, stream->log.source,
	    stream->index);
	skipper->stream.horizon = UINT64_MAX;
}

void
skip_to_part(struct skipper *skipper, struct stream *stream, size_t part)
{
	const struct trace *trace = stream->decoder->trace;
	size_t first = trace->streams.items[stream->index].first;
	const struct checkpoint *nearest = trace->notes[part].checkpoint;

	for (size_t i = part; nearest == NULL && i > first;)
		nearest = trace->notes[--i].checkpoint;
	if (nearest == NULL || nearest->part != part) {
		prepare(skipper, stream);
		if (nearest != NULL)
			checkpoint_restore(&skipper->stream, nearest);
		advance(skipper, part);
		checkpoint_offer(&skipper->stream);
		nearest = save(skipper);
	}
	checkpoint_restore(stream, nearest);
}

void
skipper_clear(struct skipper *skipper)
{
	free(skipper->saved);
	skipper->saved = NULL;
	stream_clear(&skipper->stream);
	decoder_close(&skipper->decoder);
	batch_clear(&skipper->batch);
}
