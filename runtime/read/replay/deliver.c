#include "replay/deliver.h"

#include <sys/param.h>

#include "replay/ending.h"

static void
label_batch(struct merge *merge, uint32_t thread, uint32_t stream)
{
	const struct trace *trace = merge->decoder.trace;
	struct batch *batch = merge->decoder.batch;

	merge->latest = MAX(
	    merge->latest, trace_file_nanoseconds(&trace->file, batch->ticks));
	batch->about = (struct mt_batch){.process = &trace->about,
	    .thread = thread,
	    .stream = stream < trace->streams.count ?
		trace->streams.items[stream].number :
		trace->stream_total,
	    .time = merge->latest,
	    .events = batch->events.items,
	    .count = batch->events.count};
}

static void
give_open_frames(struct merge *merge, const struct stream *stream)
{
	struct batch *batch = merge->decoder.batch;

	batch_empty(batch);
	batch->ticks = MIN(stream->time, merge->selection.from.ticks);
	stack_announce(&stream->stack);
	label_batch(merge, stream->thread, stream->index);
	batch->about.is_open_frames = true;
}

/*
 * The selection starts inside the batch's first item. Of the events before it,
 * only the changes to the stack are given, and the rest of the batch is held.
 */
static void
hold_from(struct merge *merge, uint64_t id)
{
	struct batch *batch = merge->decoder.batch;
	size_t kept = 0;

	for (; merge->held < batch->events.count &&
	    batch->ids.items[merge->held] < id;
	    merge->held++) {
		struct mt_event event = batch->events.items[merge->held];

		if ((MT_WANT(event.kind) & MT_WANT_STACK) == 0 ||
		    (batch->wanted & MT_WANT_OPEN_FRAMES) == 0)
			continue;
		event.kind = event.kind == MT_ENTER || event.kind == MT_PUSH ?
		    MT_PUSH :
		    MT_POP;
		batch->events.items[kept++] = event;
	}
	if (merge->held != 0) {
		batch->about.count = kept;
		batch->about.is_open_frames = true;
	}
}

static void
give_held(struct merge *merge)
{
	struct batch *batch = merge->decoder.batch;

	batch->about.events += merge->held;
	batch->about.count = batch->events.count - merge->held;
	batch->about.is_open_frames = false;
	merge->held = 0;
}

static void
give_events(struct merge *merge)
{
	const struct mt_moment *from = &merge->selection.from;
	const struct mt_moment *to = &merge->selection.to;
	const struct stream *stream = merge_decode(merge, to);
	struct batch *batch = merge->decoder.batch;

	if (is_in_stream(to, stream) && to->id != id_item(to->id))
		while (batch->events.count != 0 &&
		    batch->ids.items[batch->events.count - 1] >= to->id)
			batch->events.count--;
	label_batch(merge, stream->thread, stream->index);
	if (is_in_stream(from, stream) && from->id != id_item(from->id))
		hold_from(merge, from->id);
}

static void
give_signal(struct merge *merge)
{
	const struct trace *trace = merge->decoder.trace;
	const struct file_header *header = &trace->file.header;
	uint32_t thread =
	    MIN(MAX(header->signal_thread, 1), trace->about.threads);
	uint32_t index = 0;

	while (index < merge->streams.count &&
	    merge->streams.items[index].id != header->signal_stream)
		index++;
	if (index < merge->streams.count)
		thread = merge->streams.items[index].thread;
	batch_empty(merge->decoder.batch);
	merge->decoder.batch->ticks = header->latest.ticks;
	decoder_add_signal(&merge->decoder);
	merge->owes_signal = false;
	label_batch(merge, thread, index);
}

bool
merge_next(struct merge *merge)
{
	if (merge->announced < merge->streams.count)
		give_open_frames(
		    merge, &merge->streams.items[merge->announced++]);
	else if (merge->held != 0)
		give_held(merge);
	else if (merge->waiting.count != 0)
		give_events(merge);
	else if (merge->owes_signal)
		give_signal(merge);
	else
		return false;
	return true;
}
