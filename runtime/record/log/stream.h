/*
 * A stream is one thread's log, or that of the signal handlers which interrupt
 * it: the interrupted code has its cursor in a register, out of their reach.
 *
 * A `cursor` argument is where the code says that the log ends. It may be NULL
 * or stale. Call all but the inline functions and stream_begin_gap()
 * in the shelter.
 */
#ifndef RECORD_STREAM_H
#define RECORD_STREAM_H

#include "abi.h"
#include "log.h"
#include "log/buffer.h"

/* The most that the recorder logs at once: a stack or a label, and more. */
#define STREAM_RECORDS_MAX 1100

#define SCRATCH_SIZE 16384

struct stream {
	/* The open buffer, less its slack. NULL if there is none. */
	uint8_t *start, *limit;
	/* The log's end, while the code's cursor is elsewhere. */
	uint8_t *parked;
	bool is_in_use, is_in_gap, needs_stack, is_inherited;
	uint32_t id, thread, sequence;
	uint64_t first_epoch; /* Of its present use. */
	/* While a handler has interrupted it, this word holds `first_epoch`. */
	const volatile uint64_t *witness;
	struct buffers buffers;
	struct stream *next;
	_Alignas(uint64_t) uint32_t stack[ABI_STACK_SIZE];
	/* Where the code writes when nothing is being recorded. */
	uint8_t scratch[SCRATCH_SIZE + ABI_SLACK];
};

/* For all that can have no stream. Nothing in it is ever read. */
extern struct stream spare_stream;

/* Where the log ends, or NULL if that is not known. */
static inline uint8_t *
stream_end(const struct stream *stream, uint8_t *cursor)
{
	if (stream->parked != NULL)
		cursor = stream->parked;
	if (stream->start == NULL || cursor < stream->start ||
	    cursor >= stream->limit + ABI_SLACK || *cursor != 0)
		return NULL;
	return cursor;
}

static inline bool
stream_has_room(const struct stream *stream, uint8_t *cursor)
{
	uint8_t *end = stream_end(stream, cursor);

	return end != NULL && end + STREAM_RECORDS_MAX < stream->limit;
}

/* Tells a reader of the open buffer that no group before `cursor` is torn. */
static inline void
stream_settle(const struct stream *stream, const uint8_t *cursor)
{
	if (stream->parked != NULL)
		cursor = stream->parked;
	if (stream->start != NULL && cursor >= stream->start &&
	    cursor < stream->limit + ABI_SLACK)
		stream->buffers.newest->chunk->settled = cursor - stream->start;
}

uint64_t stream_new_epoch(void);

/* One that this thread is not using, or the spare if there is no memory. */
struct stream *stream_take(void);

/*
 * Parks the stream where there is room for records, in a new buffer if need be.
 * Fails if the recording has stopped.
 */
bool stream_make_room(struct stream *, uint8_t *cursor);

/* Parks it after a gap, unless it is in one. `why` is an enum mt_why. */
void stream_begin_gap(struct stream *, uint8_t *end, int why);

/* Logs that all its frames are left. `how` is an enum mt_how. */
void stream_leave(struct stream *, uint8_t *cursor, int how);

/* Closes the open buffer, and writes out all that are closed. */
void stream_flush(struct stream *, uint8_t *cursor);

void stream_forget_parent(struct stream *);

#endif
