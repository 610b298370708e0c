#include "file/running.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>

#include "file/scan.h"

/* The program may reuse a ring's buffers while they are being copied. */
enum { RING_ATTEMPTS = 50 };

static bool
is_locked(const struct trace_file *file)
{
	if (flock(file->fd, LOCK_SH | LOCK_NB) != 0)
		return errno == EWOULDBLOCK;
	flock(file->fd, LOCK_UN);
	return false;
}

/* The recorder of format 1 seldom took the lock, so its pid is looked for. */
bool
trace_file_may_change(const struct trace_file *file)
{
	const struct file_header *header = &file->header;

	if (header->signal != 0 || file->size < header->size ||
	    (header->state &
		(FILE_EXITED | FILE_EXECUTED | FILE_WINDOW_CLOSED)))
		return false;
	if (header->version == 1 && (pid_t)header->pid > 0)
		return kill((pid_t)header->pid, 0) == 0;
	return is_locked(file);
}

/* What lies past the header's size may be only half written. */
static void
scan_to_present(struct trace *trace)
{
	struct file_header *header = &trace->file.header, now = *header;

	trace_file_read(&trace->file, 0, &now, sizeof(now));
	trace->file.size = header->size = now.size;
	header->threads = now.threads;
	header->latest = now.latest;
	trace_scan(trace);
}

static struct chunk
read_head(const struct trace *trace, const struct stored_chunk *buffer)
{
	struct chunk head = {0};

	trace_file_read(&trace->file, buffer->offset, &head, sizeof(head));
	head.size = buffer->chunk.size;
	return head;
}

/*
 * Two equal copies show that the program was not writing. If it was, only the
 * part that it had called settled is sure to be whole.
 */
static bool
copy_buffer(struct trace *trace, struct stored_chunk buffer, bool is_newest)
{
	const struct trace_file *file = &trace->file;
	uint32_t size = buffer.chunk.size;
	uint32_t settled = MIN(buffer.chunk.settled, size);
	struct chunk now;
	uint8_t *log;

	if (buffer.chunk.sequence == 0 || size > CHUNK_LOG_MAX)
		return false;
	log = pool_array(&trace->pool, size + 1, 1);
	trace_file_read(file, buffer.offset + sizeof(now), log, size);
	if (is_newest &&
	    (!trace_file_read_body(
		 file, buffer.offset, &buffer.chunk, &trace->buffer) ||
		memcmp(log, trace->buffer.items, size) != 0))
		size = settled;
	now = read_head(trace, &buffer);
	if (now.id != buffer.chunk.id || now.sequence != buffer.chunk.sequence)
		return false;
	while (size > settled && log[size - 1] == 0)
		size--;
	buffer.log = log;
	buffer.chunk.log_size = size;
	VECTOR_PUSH(&trace->log, buffer);
	return true;
}

/*
 * Copies a stream's buffers from the newest to the oldest, until one turns out
 * to have been reused. Returns how many it copied.
 */
static size_t
copy_stream(struct trace *trace, chunk_vector buffers)
{
	const struct stored_chunk *newest = &buffers.items[buffers.count - 1];
	size_t count = 0;

	for (size_t i = 0; i < buffers.count; i++)
		buffers.items[i].chunk = read_head(trace, &buffers.items[i]);
	chunks_sort(&buffers);
	while (count < buffers.count &&
	    (newest - count)->chunk.id == newest->chunk.id &&
	    (newest - count)->chunk.sequence ==
		newest->chunk.sequence - count &&
	    copy_buffer(trace, *(newest - count), count == 0))
		count++;
	return count;
}

static void
copy_ring(struct trace *trace, chunk_vector buffers)
{
	size_t before = trace->log.count;

	for (int attempt = 1; attempt < RING_ATTEMPTS; attempt++) {
		size_t count = copy_stream(trace, buffers);

		if (count >= MIN(2, buffers.count) ||
		    (count != 0 &&
			trace->log.items[before].chunk.sequence == 1))
			return;
		trace->log.count = before;
	}
	copy_stream(trace, buffers);
}

/*
 * A part may be missed while the recorder moves it from a buffer to the file's
 * end. That is not damage, so the stream is taken to end before it.
 */
static void
end_streams_at_holes(chunk_vector *log)
{
	size_t kept = 0;

	for (size_t i = 0; i < log->count; i++) {
		const struct chunk *chunk = &log->items[i].chunk;
		const struct chunk *last =
		    kept != 0 ? &log->items[kept - 1].chunk : NULL;
		uint32_t reached =
		    last != NULL && last->id == chunk->id ? last->sequence : 0;

		if (chunk->sequence <= reached + 1)
			log->items[kept++] = log->items[i];
	}
	log->count = kept;
}

void
trace_scan_running(struct trace *trace)
{
	bool is_ring = trace->file.header.state & FILE_IS_RING;
	chunk_vector *buffers = &trace->buffers;

	scan_to_present(trace);
	chunks_sort(buffers);
	for (size_t first = 0, end = 0; first < buffers->count; first = end) {
		uint32_t id = buffers->items[first].chunk.id;
		chunk_vector stream = {.items = &buffers->items[first]};

		while (
		    end < buffers->count && buffers->items[end].chunk.id == id)
			end++;
		stream.count = end - first;
		if (id != 0 && is_ring)
			copy_ring(trace, stream);
		else if (id != 0)
			copy_stream(trace, stream);
	}
	scan_to_present(trace);
	chunks_sort(&trace->log);
	if (!is_ring && !trace->is_damaged)
		end_streams_at_holes(&trace->log);
}
