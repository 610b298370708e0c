#include "file/scan.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a run of small chunks, and little to waste before a large one. */
#define WINDOW_SIZE 4096

struct window {
	uint64_t offset;
	size_t size;
	uint8_t bytes[WINDOW_SIZE];
};

static bool
read_frame(const struct source *source, struct window *window, uint64_t offset,
    struct chunk *chunk)
{
	if (offset + sizeof(*chunk) > window->offset + window->size) {
		window->offset = offset;
		window->size =
		    source_read(source, offset, window->bytes, WINDOW_SIZE);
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
add_piece(struct trace *trace, struct piece piece)
{
	switch (piece.chunk.type) {
	case CHUNK_LOG:
	case CHUNK_LIVE:
		if (piece.chunk.codec >= CODEC_COUNT)
			source_fail_too_new(&trace->source, "a codec");
		if (piece.chunk.sequence != 0)
			VECTOR_PUSH(&trace->log, piece);
		break;
	case CHUNK_UNIT:
		VECTOR_PUSH(&trace->units, piece);
		break;
	case CHUNK_FUNCTION:
		VECTOR_PUSH(&trace->functions, piece);
		break;
	case CHUNK_COUNTERS:
		VECTOR_PUSH(&trace->counters, piece);
		break;
	default:
		if ((piece.chunk.type & CHUNK_OPTIONAL) == 0)
			source_fail_too_new(&trace->source, "a type of chunk");
	}
}

/* A thread that was killed may have claimed room and never filled it. */
static bool
may_be_unfilled(const struct trace *trace, const struct chunk *chunk)
{
	return chunk->magic == 0 &&
	    (!trace_has_exited(trace) || trace->source.header.threads > 1);
}

static int
compare_pieces(const void *a, const void *b)
{
	const struct chunk *x = &((const struct piece *)a)->chunk;
	const struct chunk *y = &((const struct piece *)b)->chunk;

	if (x->id != y->id)
		return x->id < y->id ? -1 : 1;
	if (x->sequence != y->sequence)
		return x->sequence < y->sequence ? -1 : 1;
	return x->type - y->type;
}

static void
sort_pieces(piece_vector *pieces)
{
	if (pieces->count != 0)
		qsort(pieces->items, pieces->count, sizeof(struct piece),
		    compare_pieces);
}

void
trace_scan(struct trace *trace)
{
	const struct source *source = &trace->source;
	struct window window = {.size = 0};
	struct piece piece = {.offset = sizeof(struct file_header)};

	trace->is_cut = source->size < source->header.size;
	while (piece.offset < source->size &&
	    read_frame(source, &window, piece.offset, &piece.chunk)) {
		if (is_frame(&piece.chunk)) {
			uint64_t end = piece.offset + sizeof(piece.chunk) +
			    piece.chunk.size;

			if (end <= source->size ||
			    piece.chunk.type == CHUNK_LIVE)
				add_piece(trace, piece);
			piece.offset += chunk_extent(piece.chunk.size);
			continue;
		}
		if (piece.offset < source->header.size &&
		    !may_be_unfilled(trace, &piece.chunk))
			trace->is_damaged = true;
		piece.offset += CHUNK_ALIGNMENT;
	}
	sort_pieces(&trace->log);
	sort_pieces(&trace->units);
	sort_pieces(&trace->functions);
}
