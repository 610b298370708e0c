/*
 * A stream is the log of one thread, or of the signal handlers that interrupt
 * it. Handlers need their own because the interrupted code has its cursor in a
 * register, where they can neither read nor advance it.
 *
 * A `cursor` argument is where the traced code says that the log ends. It may
 * be NULL or stale. Only the inline functions, stream_new_epoch() and
 * stream_begin_gap() may be called off the slow path.
 */
#ifndef RECORD_STREAM_H
#define RECORD_STREAM_H

#include <stdatomic.h>

#include "abi.h"
#include "log.h"
#include "log/buffer.h"
#include "state/recording.h"

/* The most bytes that the recorder itself logs at once. */
#define STREAM_RECORDS_MAX 1160

#define SCRATCH_SIZE 16384

struct stream {
	/* The open buffer, less its slack. NULL if there is none. */
	uint8_t *start, *limit;
	/* The log's end, while the code's cursor is elsewhere. */
	uint8_t *saved_end;
	bool is_in_use, is_in_gap, needs_stack, is_inherited, is_live;
	uint32_t id, thread, sequence;
	uint64_t first_epoch; /* When it was last taken. */
	/* While a handler has interrupted it, this word holds `first_epoch`. */
	const volatile uint64_t *canary;
	/*
	 * While recording may be switched: the last restart, and the number of
	 * bytes until the next.
	 */
	const uint8_t *restarted_at;
	uint64_t restart_ticks;
	uint32_t interval;
	struct buffers buffers;
	struct stream *next;
	_Alignas(uint64_t) uint32_t stack[ABI_STACK_SIZE];
	/* Where the code writes when nothing is being recorded. */
	uint8_t scratch[SCRATCH_SIZE + ABI_SLACK];
};

/* For code that can have no stream of its own. It is never read. */
extern struct stream spare_stream;

/* The tag goes first, so that a log which is cut off has no hole in it. */
static inline __attribute__((always_inline)) uint8_t *
log_put(uint8_t *at, const void *record, size_t size)
{
	*(volatile uint8_t *)at = *(const uint8_t *)record;
	atomic_signal_fence(memory_order_seq_cst);
	__builtin_memcpy(at + 1, (const uint8_t *)record + 1, size - 1);
	atomic_signal_fence(memory_order_seq_cst);
	return at + size;
}

/* Where the log ends, or NULL if that is not known. */
static inline uint8_t *
stream_end(const struct stream *stream, uint8_t *cursor)
{
	if (stream->saved_end != NULL)
		cursor = stream->saved_end;
	if (stream->start == NULL || cursor < stream->start ||
	    cursor >= stream->limit + ABI_SLACK || *cursor != 0)
		return NULL;
	return cursor;
}

static inline bool
stream_has_room(const struct stream *stream, uint8_t *cursor)
{
	uint8_t *end = stream_end(stream, cursor);

	return end != NULL && end + STREAM_RECORDS_MAX < stream->limit &&
	    stream->buffers.generation == recording.generation;
}

/* Tells a reader of the open buffer that no group before `cursor` is torn. */
static inline void
stream_commit(const struct stream *stream, const uint8_t *cursor)
{
	if (stream->saved_end != NULL)
		cursor = stream->saved_end;
	if (stream->start != NULL && cursor >= stream->start &&
	    cursor < stream->limit + ABI_SLACK)
		__atomic_store_n(&stream->buffers.newest->chunk->settled,
		    cursor - stream->start, __ATOMIC_RELEASE);
}

/* Notes that a frame at this depth runs in the open buffer. */
static inline void
stream_note_depth(const struct stream *stream, uint32_t depth)
{
	struct chunk *chunk = (struct chunk *)stream->start - 1;

	if (depth + 1 < chunk->shallowest)
		chunk->shallowest = depth + 1;
}

uint64_t stream_new_epoch(void);

/* The thread's present stream, taken if need be; the spare if out of memory. */
struct stream *stream_current(void);

/*
 * Sets `saved_end` to a place with room for records, in a new buffer if needed.
 * Fails if the recording has stopped.
 */
bool stream_make_room(struct stream *, uint8_t *cursor);

/*
 * Ends the stream if the output has changed since it began. It goes on, after a
 * gap, as a new stream.
 */
void stream_follow_output(struct stream *, uint8_t *cursor);

/* Logs a gap at `end`, unless it is in one. `why` is an enum mt_why. */
void stream_begin_gap(struct stream *, uint8_t *end, int why);

/* Logs that all its frames are left. `how` is an enum mt_how. */
void stream_leave(struct stream *, uint8_t *cursor, int how);

/* Closes the open buffer, and writes out all that are closed. */
void stream_flush(struct stream *, uint8_t *cursor);

void stream_forget_parent(struct stream *);

#endif
