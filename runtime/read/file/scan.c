#include "file/scan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Enough for a run of small chunks, and little to waste before a large one. */
#define WINDOW_SIZE 4096

struct window {
	uint64_t offset;
	size_t size;
	uint8_t bytes[WINDOW_SIZE];
};

static bool
read_frame(const struct trace_file *file, struct window *window,
    uint64_t offset, struct chunk *chunk)
{
	if (offset + sizeof(*chunk) > window->offset + window->size) {
		window->offset = offset;
		window->size =
		    trace_file_read(file, offset, window->bytes, WINDOW_SIZE);
		if (window->size < sizeof(*chunk))
			return false;
	}
	memcpy(
	    chunk, window->bytes + (offset - window->offset), sizeof(*chunk));
	return true;
}

static bool
is_frame(const struct chunk *chunk)
{
	return chunk->magic == CHUNK_MAGIC &&
	    chunk->frame_checksum == chunk_frame_checksum(chunk);
}

static void
add_chunk(struct trace *trace, struct stored_chunk stored)
{
	switch (stored.chunk.type) {
	case CHUNK_LIVE:
		VECTOR_PUSH(&trace->buffers, stored);
		break;
	case CHUNK_LOG:
		if (stored.chunk.codec >= CODEC_COUNT)
			trace_file_fail_too_new(&trace->file, "a codec");
		if (stored.chunk.sequence != 0)
			VECTOR_PUSH(&trace->log, stored);
		break;
	case CHUNK_UNIT:
		VECTOR_PUSH(&trace->units, stored);
		break;
	case CHUNK_FUNCTION:
		VECTOR_PUSH(&trace->functions, stored);
		break;
	case CHUNK_COUNTERS:
		VECTOR_PUSH(&trace->counters, stored);
		break;
	case CHUNK_ADDRESSES:
	case CHUNK_MEMORY:
		VECTOR_PUSH(&trace->state_chunks, stored);
		break;
	case CHUNK_MODULE:
		VECTOR_PUSH(&trace->module_chunks, stored);
		break;
	default:
		if ((stored.chunk.type & CHUNK_OPTIONAL) == 0)
			trace_file_fail_too_new(
			    &trace->file, "a type of chunk");
	}
}

static int
compare_chunks(const void *a, const void *b)
{
	const struct chunk *x = &((const struct stored_chunk *)a)->chunk;
	const struct chunk *y = &((const struct stored_chunk *)b)->chunk;

	if (x->id != y->id)
		return x->id < y->id ? -1 : 1;
	if (x->sequence != y->sequence)
		return x->sequence < y->sequence ? -1 : 1;
	return x->type - y->type;
}

void
chunks_sort(chunk_vector *chunks)
{
	if (chunks->count != 0)
		qsort(chunks->items, chunks->count, sizeof(struct stored_chunk),
		    compare_chunks);
}

void
trace_scan(struct trace *trace)
{
	const struct trace_file *file = &trace->file;
	struct window window = {.size = 0};
	struct stored_chunk stored = {
	    .offset = MAX(trace->scanned, sizeof(struct file_header))};

	trace->is_cut = file->size < file->header.size;
	while (stored.offset < file->size &&
	    read_frame(file, &window, stored.offset, &stored.chunk)) {
		if (is_frame(&stored.chunk)) {
			uint64_t end = stored.offset + sizeof(stored.chunk) +
			    stored.chunk.size;

			if (end <= file->size ||
			    stored.chunk.type == CHUNK_LIVE)
				add_chunk(trace, stored);
			stored.offset += chunk_extent(stored.chunk.size);
			continue;
		}
		if (stored.offset < file->header.size)
			trace->is_damaged = true;
		stored.offset += CHUNK_ALIGNMENT;
	}
	trace->scanned = stored.offset;
	chunks_sort(&trace->units);
	chunks_sort(&trace->functions);
}
