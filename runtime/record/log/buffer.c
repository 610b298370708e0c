#include "log/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "compress/compressor.h"
#include "compress/jobs.h"
#include "file/output.h"
#include "state/recording.h"
#include "state/settings.h"
#include "state/thread.h"

#define BUFFER_MEDIUM (56 * KIB)

enum { SMALL_FILLS = 8, MEDIUM_FILLS = 32, RING_PARTS = 8 };

/* A stream is busy once this many buffers have each filled this quickly. */
enum { BUSY_FILLS = 8, BUSY_MICROSECONDS = 3300 };

/*
 * Waking the compressor is slow, above all in a virtual machine, and the kernel
 * takes nearly twice as long for each byte of a write that has only one buffer.
 * So a busy stream has two batches of buffers, and one fills while the other is
 * compressed.
 */
enum { BATCH_BUFFERS = 3, BUSY_BUFFERS = 2 * BATCH_BUFFERS };

_Atomic uint64_t rings_latest, rings_start;

static bool
is_ring(void)
{
	return settings.ring != 0 && recording.output == OUTPUT_OWN;
}

struct buffer *
buffer_map(uint32_t capacity, uint32_t generation)
{
	struct chunk chunk = {.type = CHUNK_LIVE, .size = capacity + ABI_SLACK};
	struct buffer *buffer;

	recording_lock();
	if ((buffer = recording_allocate(sizeof(*buffer))) == NULL)
		output_fail(-ENOMEM);
	else if (generation == recording.generation)
		buffer->chunk = output_map(chunk, NULL);
	recording_unlock();
	return buffer == NULL || buffer->chunk == NULL ? NULL : buffer;
}

static struct buffer *
add_buffer(struct buffers *buffers, uint32_t capacity)
{
	struct buffer *buffer = buffer_map(capacity, buffers->generation);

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

/* A reader of the running program checks `sequence` after it has copied. */
static void
retire(struct buffer *buffer)
{
	buffer->chunk->sequence = 0;
	atomic_thread_fence(memory_order_release);
	buffer->state = BUFFER_RETIRED;
}

void
buffer_clear(struct buffer *buffer)
{
	retire(buffer);
	memset(buffer->chunk + 1, 0, buffer->log_size);
	buffer->state = BUFFER_IDLE;
}

/*
 * Returns the buffer compressed. If the compressor is still working on it, the
 * thread compresses later buffers meanwhile.
 */
static const struct packed *
pack(struct buffer *buffer)
{
	struct thread *thread = self.thread;
	const struct packed *packed;
	struct buffer *each = buffer;

	while (buffer->job != NULL && !job_is_done(buffer->job)) {
		if (each->job != NULL)
			job_try(each->job, thread->packer);
		if ((each = each->next) == buffer)
			break;
	}
	if (buffer->job != NULL && (packed = job_withdraw(buffer->job)) != NULL)
		return packed;
	chunk_pack(thread->packer, thread->packed, buffer->chunk,
	    buffer->log_size, arch_can_pack_rows());
	return thread->packed;
}

/*
 * Returns the buffer compressed, if that takes no waiting. The thread does the
 * work only while the batch is short.
 */
static const struct packed *
pack_for_batch(struct buffer *buffer, size_t batch_size)
{
	if (buffer->state != BUFFER_CLOSED || buffer->job == NULL)
		return NULL;
	if (batch_size < BATCH_BUFFERS)
		job_try(buffer->job, self.thread->packer);
	return job_is_done(buffer->job) ? job_withdraw(buffer->job) : NULL;
}

/* Appends a closed buffer to the file, with those after it that are ready. */
static bool
write_out(const struct buffers *buffers, struct buffer *first)
{
	struct new_chunk batch[WRITE_BATCH_MAX];
	const struct packed *packed = pack(first);
	struct buffer *buffer = first;
	size_t count = 0;
	bool is_written;

	do {
		batch[count++] =
		    (struct new_chunk){packed->chunk, packed->body};
		buffer = buffer->next;
	} while (buffer != first && count < WRITE_BATCH_MAX &&
	    (packed = pack_for_batch(buffer, count)) != NULL);
	recording_lock();
	is_written = buffers->generation == recording.generation &&
	    output_append_batch(batch, count);
	recording_unlock();
	for (buffer = first; is_written && count-- > 0; buffer = buffer->next)
		retire(buffer);
	return is_written;
}

/* The ring's buffers double in size, up to a fixed part of it. */
static struct buffer *
next_in_ring(struct buffers *buffers)
{
	struct buffer *oldest = buffers->newest ? buffers->newest->next : NULL;
	uint64_t largest = MIN(settings.ring / RING_PARTS, BUFFER_LARGE);

	if (oldest != NULL && oldest->state == BUFFER_RETIRED)
		buffer_clear(oldest);
	if (oldest != NULL && oldest->state == BUFFER_IDLE)
		return oldest;
	if (oldest == NULL || oldest == buffers->newest ||
	    buffers->capacity < settings.ring)
		return add_buffer(buffers,
		    MAX(BUFFER_SMALL,
			MIN(buffers->capacity, largest) & -BUFFER_SMALL));
	buffer_clear(oldest);
	if (oldest->next->opened_at > rings_start)
		rings_start = oldest->next->opened_at;
	return oldest;
}

static bool
give_job(struct buffer *buffer)
{
	recording_lock();
	buffer->job = job_new();
	recording_unlock();
	return buffer->job != NULL;
}

/* The stream has one buffer, which is idle. */
static void
use_compressor(struct buffers *buffers)
{
	bool has_job = compressor_is_possible() && give_job(buffers->newest);

	for (int count = 1; has_job && count < BUSY_BUFFERS; count++) {
		struct buffer *buffer = add_buffer(buffers, BUFFER_LARGE);

		has_job = buffer != NULL && give_job(buffer);
	}
}

static struct buffer *
start_over(struct buffers *buffers, uint32_t capacity)
{
	*buffers = (struct buffers){.generation = buffers->generation};
	return add_buffer(buffers, capacity);
}

static struct buffer *
next_to_reuse(struct buffers *buffers)
{
	struct buffer *oldest = buffers->newest ? buffers->newest->next : NULL;

	if (oldest == NULL)
		return add_buffer(buffers, BUFFER_SMALL);
	if (oldest->state == BUFFER_CLOSED && !write_out(buffers, oldest))
		return NULL;
	if (oldest->state == BUFFER_RETIRED)
		buffer_clear(oldest);
	if (buffers->capacity == BUFFER_SMALL && buffers->fills >= SMALL_FILLS)
		return start_over(buffers, BUFFER_MEDIUM);
	if (buffers->capacity == BUFFER_MEDIUM &&
	    buffers->fills >= MEDIUM_FILLS)
		return start_over(buffers, BUFFER_LARGE);
	if (buffers->capacity == BUFFER_LARGE && buffers->is_busy &&
	    ++buffers->busy_fills == BUSY_FILLS)
		use_compressor(buffers);
	return oldest;
}

struct chunk *
buffers_open(struct buffers *buffers)
{
	struct buffer *buffer =
	    is_ring() ? next_in_ring(buffers) : next_to_reuse(buffers);

	if (buffer == NULL)
		return NULL;
	buffer->state = BUFFER_OPEN;
	buffers->newest = buffer;
	buffer->opened_at = arch_ticks();
	if (is_ring())
		rings_latest = buffer->opened_at;
	return buffer->chunk;
}

void
buffers_close(struct buffers *buffers, uint32_t log_size)
{
	struct buffer *buffer = buffers->newest;

	buffer->log_size = log_size;
	buffer->state = BUFFER_CLOSED;
	buffers->is_busy = log_size > BUFFER_LARGE / 2 &&
	    arch_ticks() - buffer->opened_at < arch_ticks_in(BUSY_MICROSECONDS);
	if (log_size > BUFFER_SMALL / 2)
		buffers->fills++;
	if (buffer->job != NULL && buffers->is_busy) {
		job_post(buffer->job, buffer->chunk, log_size);
		if (buffers->fills % BATCH_BUFFERS == 0)
			compressor_wake();
	}
	if (is_ring())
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
			write_out(buffers, buffer);
	} while (buffer != buffers->newest);
}

void
buffers_abandon(struct buffers *buffers)
{
	for (struct buffer *each = buffers->newest;
	    each != NULL && each->job != NULL; each = each->next) {
		job_free(each->job);
		each->job = NULL;
	}
	*buffers = (struct buffers){.generation = recording.generation};
}
