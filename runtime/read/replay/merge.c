#include "replay/merge.h"

#include <stdlib.h>
#include <sys/param.h>

#include "replay/checkpoint.h"
#include "replay/decode.h"
#include "replay/ending.h"
#include "replay/parts.h"

/* Reading ahead triples a stream's memory. */
#define AHEAD_STREAMS_MAX 16

static bool
is_earlier(const struct stream *a, const struct stream *b)
{
	return a->time != b->time ? a->time < b->time : a->index < b->index;
}

static void
sift_down(struct merge *merge, size_t i)
{
	struct stream **heap = merge->waiting.items;

	for (size_t child; (child = 2 * i + 1) < merge->waiting.count;
	    i = child) {
		struct stream *parent = heap[i];

		if (child + 1 < merge->waiting.count &&
		    is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], parent))
			break;
		heap[i] = heap[child];
		heap[child] = parent;
	}
}

static bool
has_more(const struct stream *stream, const struct mt_moment *bound)
{
	if (stream->has_ended)
		return false;
	if (is_in_stream(bound, stream))
		return stream_position(stream) < bound->id;
	return is_before_moment(stream->time, stream->index, bound);
}

/* Makes a heap of the streams that have items before the bound. */
static void
set_bound(struct merge *merge, const struct mt_moment *bound)
{
	merge->waiting.count = 0;
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct stream *stream = &merge->streams.items[i];

		stream->stop =
		    is_in_stream(bound, stream) ? bound->id : UINT64_MAX;
		if (has_more(stream, bound))
			VECTOR_PUSH(&merge->waiting, stream);
	}
	for (size_t i = merge->waiting.count / 2; i-- != 0;)
		sift_down(merge, i);
}

/* The last time at which the earliest stream is still the earliest. */
static uint64_t
find_horizon(const struct merge *merge, const struct mt_moment *bound)
{
	const struct stream *first = merge->waiting.items[0];
	uint64_t horizon = UINT64_MAX;

	if (!is_in_stream(bound, first))
		horizon = bound->ticks - (bound->stream <= first->index);
	for (size_t i = 1; i < MIN(merge->waiting.count, 3); i++) {
		const struct stream *other = merge->waiting.items[i];

		horizon =
		    MIN(horizon, other->time - (other->index < first->index));
	}
	return horizon;
}

/* Frames that never end are kept, for a slice that begins later. */
static void
retire(struct merge *merge, struct stream *stream)
{
	log_reader_clear(&stream->log);
	if (stream->stack.frames.count != 0)
		return;
	stack_clear(&stream->stack);
	merge->decoder.trace->streams.items[stream->index].end_ticks =
	    stream->time;
}

struct stream *
merge_decode(struct merge *merge, const struct mt_moment *bound)
{
	struct stream *stream = merge->waiting.items[0];
	size_t next = stream->log.next;

	batch_empty(merge->decoder.batch);
	merge->decoder.batch->ticks = stream->time;
	stream_decode(stream, find_horizon(merge, bound));
	merge->parts_read += stream->log.next - next;
	if (stream->has_ended)
		retire(merge, stream);
	if (!has_more(stream, bound))
		merge->waiting.items[0] =
		    merge->waiting.items[--merge->waiting.count];
	sift_down(merge, 0);
	return stream;
}

/* The stream that a fatal signal struck is needed to say where it did. */
static bool
is_known_to_be_over(const struct stream *stream, const struct mt_moment *moment)
{
	const struct trace *trace = stream->decoder->trace;
	uint64_t ticks = trace->streams.items[stream->index].end_ticks;

	return ticks != 0 && !is_in_stream(moment, stream) &&
	    is_before_moment(ticks, stream->index, moment) &&
	    !stream_was_struck(stream);
}

/*
 * Takes a stream to the start of the part that it is in at a moment, if the
 * trace allows that.
 */
static void
approach(
    struct merge *merge, struct stream *stream, const struct mt_moment *moment)
{
	size_t first = stream->log.next, part;

	stream->time = part_ticks(&merge->source, first);
	if (merge->decoder.trace->rounds != NULL)
		checkpoint_restore(
		    stream, merge->decoder.trace->notes[first].checkpoint);
	if (!trace_has_checkpoints(merge->decoder.trace))
		return;
	if (is_known_to_be_over(stream, moment)) {
		stream->log.next = stream->log.last;
		stream->has_ended = true;
	} else if ((part = part_at(&merge->source, stream->index, moment)) !=
		SIZE_MAX &&
	    part != first) {
		skip_to_part(&merge->skipper, stream, part);
	}
	merge->parts_read += stream->log.next - first;
}

/* An earlier round of a live trace may have had the start of the first part. */
static void
pass_given(struct merge *merge, struct stream *stream)
{
	const struct stream_parts *parts =
	    &merge->decoder.trace->streams.items[stream->index];
	struct batch *batch = merge->decoder.batch;
	uint64_t *tally = batch->tally;

	if (parts->given == 0 || stream->log.next != parts->first)
		return;
	batch->tally = NULL;
	stream->stop = id_of_item(parts->first, parts->given);
	while (!stream->has_ended && stream_position(stream) < stream->stop) {
		batch_empty(batch);
		stream_decode(stream, UINT64_MAX);
	}
	batch->tally = tally;
}

static void
add_streams(struct merge *merge)
{
	const struct selection *selection = &merge->selection;
	size_t count = merge->decoder.trace->streams.count;

	VECTOR_RESERVE(&merge->streams, count);
	for (size_t i = 0; i < count; i++) {
		struct stream *stream =
		    &merge->streams.items[merge->streams.count++];

		stream_init(stream, &merge->decoder, &merge->source, i);
		if (selection->reads_ahead && i < AHEAD_STREAMS_MAX)
			stream->log.ahead_end = stream->log.last;
		if (selection->thread != 0 &&
		    selection->thread != stream->thread)
			stream->has_ended = true;
		else
			approach(merge, stream, &selection->from);
		pass_given(merge, stream);
	}
}

/* Reads up to the item that the selection starts in, and keeps nothing. */
static void
pass_to_start(struct merge *merge)
{
	struct batch *batch = merge->decoder.batch;
	struct mt_moment start = merge->selection.from;
	uint64_t *tally = batch->tally;

	start.id = id_item(start.id);
	batch->tally = NULL;
	set_bound(merge, &start);
	while (merge->waiting.count != 0)
		merge_decode(merge, &start);
	batch->tally = tally;
	decoder_forget(&merge->decoder);
}

static void
drop_streams(struct merge *merge)
{
	for (size_t i = 0; i < merge->streams.count; i++)
		stream_clear(&merge->streams.items[i]);
	merge->streams.count = merge->waiting.count = 0;
	parking_clear(&merge->decoder.parking);
}

static void
select_in_process(
    struct merge *merge, struct selection selection, uint32_t process)
{
	struct mt_moment signal = moment_of_signal(process);

	merge->owes_signal = merge->decoder.trace->about.signal != 0 &&
	    mt_compare(&selection.from, &signal) <= 0 &&
	    mt_compare(&signal, &selection.to) < 0;
	if (selection.from.process != process)
		selection.from = (struct mt_moment){.process = process};
	if (selection.to.process != process)
		selection.to = signal;
	merge->selection = selection;
}

void
merge_open(struct merge *merge, struct trace *trace, struct batch *batch,
    const struct selection *selection)
{
	struct decoder *decoder = &merge->decoder;

	if (decoder->trace != trace)
		merge_close(merge);
	drop_streams(merge);
	decoder_open(decoder, trace, batch);
	log_source_open(&merge->source, trace);
	select_in_process(merge, *selection, trace->about.index);
	merge->latest = trace->about.start_time;
	merge->parts_read = merge->held = 0;
	add_streams(merge);
	pass_to_start(merge);
	set_bound(merge, &merge->selection.to);
	merge->announced = (batch->wanted & MT_WANT_OPEN_FRAMES) != 0 ?
	    0 :
	    merge->streams.count;
}

void
merge_close(struct merge *merge)
{
	drop_streams(merge);
	VECTOR_CLEAR(&merge->streams);
	VECTOR_CLEAR(&merge->waiting);
	skipper_clear(&merge->skipper);
	decoder_close(&merge->decoder);
	log_source_close(&merge->source);
}

void
merge_skip(struct merge *merge, uint64_t bytes)
{
	while (bytes != 0 && merge->waiting.count != 0) {
		struct stream *stream = merge->waiting.items[0];
		uint64_t start = stream_position(stream), end;

		stream->stop = id_of_item(id_part(start),
		    MIN(id_offset(start) + bytes, ID_OFFSET_MAX));
		merge_decode(merge, &merge->selection.to);
		stream->stop = UINT64_MAX;
		end = stream_position(stream);
		if (id_part(end) == id_part(start))
			bytes -= MIN(bytes, id_offset(end) - id_offset(start));
	}
}

struct mt_moment
merge_moment(const struct merge *merge)
{
	uint32_t process = merge->decoder.trace->about.index;
	const struct stream *stream;

	if (merge->waiting.count == 0)
		return merge->owes_signal ?
		    moment_of_signal(process) :
		    (struct mt_moment){.process = process + 1};
	stream = merge->waiting.items[0];
	return (struct mt_moment){.id = stream_position(stream),
	    .ticks = stream->time,
	    .process = process,
	    .stream = stream->index};
}

double
merge_progress(const struct merge *merge)
{
	const struct trace *trace = merge->decoder.trace;

	if (trace == NULL || trace->log.count == 0)
		return 0;
	return (double)merge->parts_read / (double)trace->log.count;
}

int
mt_compare(const struct mt_moment *a, const struct mt_moment *b)
{
	bool is_one_stream = a->stream == b->stream && a->id != 0 && b->id != 0;

	if (a->process != b->process)
		return a->process < b->process ? -1 : 1;
	if (!is_one_stream && a->ticks != b->ticks)
		return a->ticks < b->ticks ? -1 : 1;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}
