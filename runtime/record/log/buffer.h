/*
 * A stream's buffers form a circle. They are mapped from the trace, so that
 * they outlive the process. A closed one is compressed and appended, and only
 * then cleared. In a ring it is left uncompressed until it is reused. A busy
 * stream has several, so that the compressor can compress some while it fills
 * another.
 */
#ifndef RECORD_BUFFER_H
#define RECORD_BUFFER_H

#include <stdbool.h>

#include "file.h"

enum buffer_state { BUFFER_IDLE, BUFFER_OPEN, BUFFER_CLOSED };

struct buffer {
	struct chunk *chunk;
	uint32_t log_size;
	enum buffer_state state;
	struct job *job;     /* May be NULL. */
	struct buffer *next; /* The oldest follows the newest. */
};

struct buffers {
	struct buffer *newest;
	uint64_t capacity, fills, busy_fills;
	uint64_t opened_at; /* The newest, in ticks. */
	bool is_busy;	    /* The last one filled quickly. */
};

/* A zeroed buffer, which becomes the newest, or NULL if recording stops. */
struct chunk *buffers_open(struct buffers *);
void buffers_close(struct buffers *, uint32_t log_size);
void buffers_flush(struct buffers *);

#endif
