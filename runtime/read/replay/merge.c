#include "replay/merge.h"

#include <stdlib.h>
#include <sys/param.h>

#include "replay/ending.h"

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

static void
add_stream(
    struct merge *merge, const struct piece *first, const struct piece *last)
{
	struct decoder *decoder = &merge->decoder;
	struct stream stream = {.decoder = decoder,
	    .feed = {.trace = decoder->trace, .next = first, .last = last},
	    .stack = {.parcel = decoder->parcel, .parking = &decoder->parking},
	    .id = first->chunk.id,
	    .thread = first->chunk.thread,
	    .index = merge->streams.count,
	    .is_lost = true};

	VECTOR_PUSH(&merge->streams, stream);
}

static void
find_streams(struct merge *merge, uint32_t thread)
{
	const struct trace *trace = merge->decoder.trace;
	const struct piece *pieces = trace->log.items;

	for (size_t first = 0, last; first < trace->log.count; first = last) {
		last = first + 1;
		while (last < trace->log.count &&
		    pieces[last].chunk.id == pieces[first].chunk.id)
			last++;
		/* A number that no thread had is from a damaged chunk. */
		if (pieces[first].chunk.thread - 1 >= trace->about.threads)
			trace_note_damage(merge->decoder.trace);
		else if (thread == 0 || pieces[first].chunk.thread == thread)
			add_stream(merge, &pieces[first], &pieces[last]);
	}
}

void
merge_open(struct merge *merge, struct trace *trace, struct parcel *parcel,
    uint32_t thread)
{
	merge->decoder = (struct decoder){.trace = trace,
	    .parcel = parcel,
	    .book = {.wanted = parcel->wanted,
		.is_tally = parcel->tally != NULL,
		.may_have_faulted = trace->about.signal != 0}};
	merge->owes_signal = trace->about.signal != 0;
	merge->latest = trace->about.start_time;
	parcel->trace = trace;
	source_reopen(&trace->source);
	find_streams(merge, thread);
	for (size_t i = 0; i < merge->streams.count; i++) {
		struct stream *stream = &merge->streams.items[i];

		if (merge->streams.count > 1)
			stream_peek(stream);
		stream->feed.reads_ahead = i < AHEAD_STREAMS_MAX;
		VECTOR_PUSH(&merge->waiting, stream);
	}
	for (size_t i = merge->waiting.count / 2; i-- != 0;)
		sift_down(merge, i);
}

void
merge_close(struct merge *merge)
{
	struct decoder *decoder = &merge->decoder;

	if (decoder->trace == NULL)
		return;
	for (size_t i = 0; i < merge->streams.count; i++)
		stream_clear(&merge->streams.items[i]);
	VECTOR_CLEAR(&merge->streams);
	VECTOR_CLEAR(&merge->waiting);
	unpacking_clear(&decoder->unpacking);
	parking_clear(&decoder->parking);
	codebook_clear(&decoder->book, decoder->trace);
	source_close(&decoder->trace->source);
	decoder->trace = NULL;
}

static void
label_batch(
    struct merge *merge, uint32_t thread, uint32_t stream, uint64_t ticks)
{
	const struct trace *trace = merge->decoder.trace;
	struct parcel *parcel = merge->decoder.parcel;

	merge->latest =
	    MAX(merge->latest, source_nanoseconds(&trace->source, ticks));
	parcel->batch = (struct mt_batch){.process = &trace->about,
	    .thread = thread,
	    .stream = stream,
	    .time = merge->latest,
	    .events = parcel->events.items,
	    .count = parcel->events.count};
}

/* The time of the stream that comes after the earliest. */
static uint64_t
find_horizon(const struct merge *merge)
{
	uint64_t horizon = UINT64_MAX;

	for (size_t i = 1; i < MIN(merge->waiting.count, 3); i++)
		horizon = MIN(horizon, merge->waiting.items[i]->time);
	return horizon;
}

static void
decode_earliest(struct merge *merge)
{
	struct stream *stream = merge->waiting.items[0];
	uint64_t ticks = stream->time;

	if (!stream_decode(stream, find_horizon(merge))) {
		stream_clear(stream);
		merge->waiting.items[0] =
		    merge->waiting.items[--merge->waiting.count];
	}
	sift_down(merge, 0);
	label_batch(merge, stream->thread, stream->index, ticks);
}

static void
deliver_signal(struct merge *merge)
{
	const struct trace *trace = merge->decoder.trace;
	const struct file_header *header = &trace->source.header;
	uint32_t thread =
	    MIN(MAX(header->signal_thread, 1), trace->about.threads);
	uint32_t index = 0;

	while (index < merge->streams.count &&
	    merge->streams.items[index].id != header->signal_stream)
		index++;
	if (index < merge->streams.count)
		thread = merge->streams.items[index].thread;
	decoder_add_signal(&merge->decoder);
	merge->owes_signal = false;
	label_batch(merge, thread, index, header->latest.ticks);
}

bool
merge_next(struct merge *merge)
{
	parcel_empty(merge->decoder.parcel);
	if (merge->waiting.count != 0)
		decode_earliest(merge);
	else if (merge->owes_signal)
		deliver_signal(merge);
	else
		return false;
	return true;
}

double
merge_progress(const struct merge *merge)
{
	size_t left = 0;

	if (merge->decoder.trace == NULL || merge->streams.count == 0)
		return 0;
	for (size_t i = 0; i < merge->waiting.count; i++)
		left += merge->waiting.items[i]->feed.last -
		    merge->waiting.items[i]->feed.next;
	return 1 - (double)left / (double)merge->decoder.trace->log.count;
}
