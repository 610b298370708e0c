#include "buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "output.h"
#include "process.h"
#include "settings.h"
#include "thread.h"

/* Most streams are short, and each buffer takes its room in the file. */
#define SMALL_SIZE (8 * KIB)
#define LARGE_SIZE (CODEC_LOG_MAX - ABI_SLACK)

enum { SMALL_CLOSINGS = 8, RING_PARTS = 8 };

static struct buffer *
map_buffer(uint32_t capacity)
{
	struct buffer *buffer;

	process_lock();
	if ((buffer = process_allocate(sizeof(*buffer))) == NULL)
		output_fail(-ENOMEM);
	else
		buffer->chunk = output_map((struct chunk){.type = CHUNK_LIVE,
					       .size = capacity + ABI_SLACK},
		    NULL);
	process_unlock();
	return buffer == NULL || buffer->chunk == NULL ? NULL : buffer;
}

static struct buffer *
add_buffer(struct buffers *buffers, uint32_t capacity)
{
	struct buffer *buffer = map_buffer(capacity);

	if (buffer == NULL)
		return NULL;
	buffer->next = buffer;
	if (buffers->newest != NULL) {
		buffer->next = buffers->newest->next;
		buffers->newest->next = buffer;
	}
	buffers->capacity += capacity;
	return buffer;
}

static void
clear(struct buffer *buffer)
{
	buffer->chunk->sequence = 0;
	atomic_signal_fence(memory_order_seq_cst);
	memset(buffer->chunk + 1, 0, buffer->log_size);
	buffer->state = BUFFER_IDLE;
}

static bool
write_out(struct buffer *buffer)
{
	struct packed packed =
	    codec_pack(&self.thread->codec, buffer->chunk, buffer->log_size);
	bool is_written;

	process_lock();
	is_written = output_append(packed.chunk, packed.body);
	process_unlock();
	if (is_written)
		clear(buffer);
	return is_written;
}

/* The ring's buffers double in size, up to a fixed part of it. */
static struct buffer *
next_in_ring(struct buffers *buffers)
{
	struct buffer *oldest = buffers->newest ? buffers->newest->next : NULL;
	uint64_t largest = MIN(settings.ring / RING_PARTS, LARGE_SIZE);

	if (oldest != NULL && oldest->state == BUFFER_IDLE)
		return oldest;
	if (oldest == NULL || oldest == buffers->newest ||
	    buffers->capacity < settings.ring)
		return add_buffer(buffers,
		    MAX(SMALL_SIZE, MIN(buffers->capacity, largest) & -PAGE));
	clear(oldest);
	return oldest;
}

static struct buffer *
next_to_reuse(struct buffers *buffers)
{
	struct buffer *buffer = buffers->newest;

	if (buffer == NULL)
		return add_buffer(buffers, SMALL_SIZE);
	if (buffer->state == BUFFER_CLOSED && !write_out(buffer))
		return NULL;
	if (buffers->capacity > SMALL_SIZE ||
	    buffers->closings < SMALL_CLOSINGS)
		return buffer;
	*buffers = (struct buffers){0};
	return add_buffer(buffers, LARGE_SIZE);
}

struct chunk *
buffers_open(struct buffers *buffers)
{
	struct buffer *buffer =
	    settings.ring != 0 ? next_in_ring(buffers) : next_to_reuse(buffers);

	if (buffer == NULL)
		return NULL;
	buffer->state = BUFFER_OPEN;
	buffers->newest = buffer;
	return buffer->chunk;
}

void
buffers_close(struct buffers *buffers, uint32_t log_size)
{
	buffers->newest->log_size = log_size;
	buffers->newest->state = BUFFER_CLOSED;
	if (log_size > SMALL_SIZE / 2)
		buffers->closings++;
	if (settings.ring != 0)
		output_note_time();
}

void
buffers_flush(struct buffers *buffers)
{
	struct buffer *buffer = buffers->newest;

	if (buffer == NULL)
		return;
	do {
		buffer = buffer->next;
		if (buffer->state == BUFFER_CLOSED)
			write_out(buffer);
	} while (buffer != buffers->newest);
}
