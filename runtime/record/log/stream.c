#include "log/stream.h"

#include <errno.h>

#include "file/output.h"
#include "log/live.h"
#include "mttrace.h"
#include "state/thread.h"

/* Nearly always one for the thread and one for its handlers. */
enum { USUAL_STREAMS = 4 };

struct stream spare_stream;

uint64_t
stream_new_epoch(void)
{
	static _Alignas(64) _Atomic uint64_t epochs;

	return ++epochs;
}

static size_t
written_size(const struct stream *stream)
{
	const uint64_t *end = (const uint64_t *)(stream->limit + ABI_SLACK);
	const uint8_t *last;

	while ((const uint8_t *)end > stream->start && end[-1] == 0)
		end--;
	for (last = (const uint8_t *)end;
	    last > stream->start && last[-1] == 0;)
		last--;
	return last - stream->start;
}

static void
close_buffer(struct stream *stream, uint8_t *cursor)
{
	uint8_t *end = stream_end(stream, cursor);

	if (stream->start == NULL)
		return;
	stream_commit(stream, cursor);
	(stream->is_live ? live_close : buffers_close)(&stream->buffers,
	    end != NULL ? (size_t)(end - stream->start) : written_size(stream));
	stream->start = stream->limit = stream->saved_end = NULL;
}

static bool
open_buffer(struct stream *stream)
{
	bool is_first = stream->sequence == 0;
	struct chunk *chunk;

	stream->is_live = output_is_live();
	chunk = stream->is_live ?
	    live_open(&stream->buffers, &stream->saved_end) :
	    buffers_open(&stream->buffers);
	if (chunk == NULL)
		return false;
	if (is_first)
		stream->id = ++recording.streams;
	chunk->id = stream->id;
	chunk->thread = stream->thread = self.thread->number;
	chunk->settled = 0;
	chunk->shallowest = UINT16_MAX;
	__atomic_store_n(
	    &chunk->sequence, ++stream->sequence, __ATOMIC_RELEASE);
	stream->start = stream->saved_end = (uint8_t *)(chunk + 1);
	stream->limit = stream->start + chunk->size - ABI_SLACK;
	stream->needs_stack = true;
	if (is_first && stream->is_in_gap) {
		stream->is_in_gap = false;
		stream_begin_gap(stream, stream->start, MT_GAP_PAUSED);
	}
	return true;
}

void
stream_follow_output(struct stream *stream, uint8_t *cursor)
{
	uint8_t *end = stream_end(stream, cursor);

	if (stream->buffers.generation == recording.generation)
		return;
	if (end != NULL)
		stream_begin_gap(stream, end, MT_GAP_PAUSED);
	stream->start = stream->limit = stream->saved_end = NULL;
	stream->sequence = 0;
	stream->is_in_gap = true;
	buffers_abandon(&stream->buffers);
}

bool
stream_make_room(struct stream *stream, uint8_t *cursor)
{
	stream_follow_output(stream, cursor);
	if (recording.state != RECORDING_STARTED)
		return false;
	if (stream_has_room(stream, cursor)) {
		stream->saved_end = stream_end(stream, cursor);
		return true;
	}
	close_buffer(stream, cursor);
	return open_buffer(stream);
}

void
stream_begin_gap(struct stream *stream, uint8_t *end, int why)
{
	struct log_gap gap = {TAG_GAP, why};

	if (!stream->is_in_gap)
		end = log_put(end, &gap, sizeof(gap));
	stream_note_depth(stream, 0);
	stream->is_in_gap = true;
	stream->saved_end = end;
	stream_commit(stream, end);
}

void
stream_leave(struct stream *stream, uint8_t *cursor, int how)
{
	struct log_leave leave = {TAG_LEAVE, how};

	if (!stream_make_room(stream, cursor))
		return;
	stream_note_depth(stream, 0);
	stream->saved_end = log_put(stream->saved_end, &leave, sizeof(leave));
}

void
stream_flush(struct stream *stream, uint8_t *cursor)
{
	stream_follow_output(stream, cursor);
	if (recording.state != RECORDING_STARTED)
		return;
	close_buffer(stream, cursor);
	buffers_flush(&stream->buffers);
}

void
stream_forget_parent(struct stream *stream)
{
	stream->start = stream->limit = stream->saved_end = NULL;
	stream->sequence = 0;
	stream->thread = 1;
	stream->is_in_gap = false;
	stream->is_inherited = stream->is_in_use;
	stream->buffers = (struct buffers){.generation = recording.generation};
}

/* What a thread logged after its end is still in the buffer. */
static void
reclaim_from_ended_thread(struct stream *stream)
{
	stream_flush(stream, NULL);
	stream->thread = self.thread->number;
	stream->sequence = 0;
	stream->is_in_use = stream->is_in_gap = stream->is_inherited = false;
}

/* A handler that jumps to untraced code never says that it is done. */
static void
reclaim_if_abandoned(struct stream *stream)
{
	uint64_t word;

	if (stream->canary == NULL ||
	    (sys_peek(&word, (const void *)stream->canary, sizeof(word)) &&
		word == stream->first_epoch))
		return;
	stream_leave(stream, NULL, MT_LONGJMP);
	stream->is_in_use = false;
}

static struct stream *
find_unused(void)
{
	size_t count = 0;

	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next) {
		if (each->thread != self.thread->number)
			reclaim_from_ended_thread(each);
		if (each->is_in_use && ++count >= USUAL_STREAMS)
			reclaim_if_abandoned(each);
		if (!each->is_in_use)
			return each;
	}
	return NULL;
}

static struct stream *
add_stream(void)
{
	struct stream *stream = sys_map(sizeof(*stream));
	struct stream **last = &self.thread->streams;

	while (*last != NULL)
		last = &(*last)->next;
	if (stream != NULL)
		stream->thread = self.thread->number;
	return *last = stream;
}

struct stream *
stream_current(void)
{
	struct stream *stream;

	if (self.stream != NULL)
		return self.stream;
	if ((stream = find_unused()) == NULL &&
	    (stream = add_stream()) == NULL) {
		output_fail(-ENOMEM);
		return self.stream = &spare_stream;
	}
	stream->is_in_use = stream->needs_stack = true;
	stream->canary = NULL;
	stream->first_epoch = stream_new_epoch();
	return self.stream = stream;
}
