#include "log/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "compress/compressor.h"
#include "compress/jobs.h"
#include "file/output.h"
#include "process/process.h"
#include "state/settings.h"
#include "state/thread.h"

/* Most streams are short, and each buffer takes its room in the file. */
#define SMALL_SIZE (8 * KIB)
#define MEDIUM_SIZE (56 * KIB)
#define LARGE_SIZE (CODEC_LOG_MAX - ABI_SLACK)

enum { SMALL_CLOSINGS = 8, MEDIUM_CLOSINGS = 32, RING_PARTS = 8 };

/* A stream is assisted once so many buffers have each filled in so short a
 * time. */
enum { HURRIED_CLOSINGS = 8, HURRIED_TICKS = 1 << 23, ASSISTED_BUFFERS = 4 };

/* Waking it is slow, in a virtual machine above all. */
enum { BUFFERS_PER_WAKE = 2 };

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

/* Rather than wait for the assistant, it does the jobs that are next in line.
 */
static struct packed
pack(struct buffer *buffer)
{
	struct codec *codec = &self.thread->codec;
	const struct packed *packed = NULL;

	if (buffer->job != NULL) {
		struct buffer *each = buffer;

		while (!job_is_done(buffer->job)) {
			if (each->job != NULL)
				job_try(each->job, codec);
			if ((each = each->next) == buffer)
				break;
		}
		packed = job_withdraw(buffer->job);
	}
	return packed != NULL ?
	    *packed :
	    codec_pack(codec, NULL, buffer->chunk, buffer->log_size);
}

static bool
write_out(struct buffer *buffer)
{
	struct packed packed = pack(buffer);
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

static bool
give_job(struct buffer *buffer)
{
	process_lock();
	buffer->job = job_new();
	process_unlock();
	return buffer->job != NULL;
}

/* The stream has one buffer, which is idle. */
static void
begin_assistance(struct buffers *buffers)
{
	bool has_job = assistant_is_possible() && give_job(buffers->newest);

	for (int count = 1; has_job && count < ASSISTED_BUFFERS; count++) {
		struct buffer *buffer = add_buffer(buffers, LARGE_SIZE);

		has_job = buffer != NULL && give_job(buffer);
	}
}

static struct buffer *
start_over(struct buffers *buffers, uint32_t capacity)
{
	*buffers = (struct buffers){0};
	return add_buffer(buffers, capacity);
}

static struct buffer *
next_to_reuse(struct buffers *buffers)
{
	struct buffer *oldest = buffers->newest ? buffers->newest->next : NULL;

	if (oldest == NULL)
		return add_buffer(buffers, SMALL_SIZE);
	if (oldest->state == BUFFER_CLOSED && !write_out(oldest))
		return NULL;
	if (buffers->capacity == SMALL_SIZE &&
	    buffers->closings >= SMALL_CLOSINGS)
		return start_over(buffers, MEDIUM_SIZE);
	if (buffers->capacity == MEDIUM_SIZE &&
	    buffers->closings >= MEDIUM_CLOSINGS)
		return start_over(buffers, LARGE_SIZE);
	if (buffers->capacity == LARGE_SIZE && buffers->is_hurried &&
	    ++buffers->hurried_closings == HURRIED_CLOSINGS)
		begin_assistance(buffers);
	return oldest;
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
	buffers->opened_at = sys_ticks();
	return buffer->chunk;
}

void
buffers_close(struct buffers *buffers, uint32_t log_size)
{
	struct buffer *buffer = buffers->newest;

	buffer->log_size = log_size;
	buffer->state = BUFFER_CLOSED;
	buffers->is_hurried = log_size > LARGE_SIZE / 2 &&
	    sys_ticks() - buffers->opened_at < HURRIED_TICKS;
	if (log_size > SMALL_SIZE / 2)
		buffers->closings++;
	if (buffer->job != NULL && buffers->is_hurried) {
		job_post(buffer->job, buffer->chunk, log_size);
		if (buffers->closings % BUFFERS_PER_WAKE == 0)
			assistant_wake();
	}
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
