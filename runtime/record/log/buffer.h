/*
 * A stream's buffers form a circle. They are mapped from the trace, so that
 * they outlive the process. A closed one is compressed and appended, and only
 * then cleared. In a ring it is left uncompressed until it is reused. A busy
 * stream has several, so that the compressor can compress some while it fills
 * another. A live trace has its own scheme: see live.h.
 */
#ifndef RECORD_BUFFER_H
#define RECORD_BUFFER_H

#include <stdatomic.h>
#include <stdbool.h>

#include "abi.h"
#include "pack.h"

/* Most streams are short, and each buffer takes its room in the file. */
#define BUFFER_SMALL 8192
#define BUFFER_LARGE (PACK_LOG_MAX - ABI_SLACK)

enum buffer_state {
	BUFFER_IDLE, /* All zeros. */
	BUFFER_OPEN,
	BUFFER_CLOSED,
	/*
	 * Its log has been written out. It is cleared just before it is opened,
	 * which also brings it into the cache.
	 */
	BUFFER_RETIRED
};

struct buffer {
	struct chunk *chunk;
	uint32_t log_size;
	enum buffer_state state;
	uint64_t opened_at;  /* In ticks. */
	struct job *job;     /* May be NULL. */
	struct buffer *next; /* The oldest follows the newest. */
};

struct buffers {
	struct buffer *newest;
	uint64_t capacity, fills, busy_fills;
	uint32_t generation; /* Of the output that they are in. */
	bool is_busy;	     /* The last one filled quickly. */
};

/*
 * Two times, in ticks: when any ring last took a buffer, and the earliest
 * moment that every ring still covers.
 */
extern _Atomic uint64_t rings_latest, rings_start;

/* Adds an idle buffer to the file. Returns NULL if recording stops. */
struct buffer *buffer_map(uint32_t capacity, uint32_t generation);
void buffer_clear(struct buffer *);

/* A zeroed buffer, which becomes the newest, or NULL if recording stops. */
struct chunk *buffers_open(struct buffers *);
void buffers_close(struct buffers *, uint32_t log_size);
void buffers_flush(struct buffers *);

/*
 * Forgets the buffers when the output changes. They stay as they are in the old
 * file.
 */
void buffers_abandon(struct buffers *);

#endif
