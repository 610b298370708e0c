#include "file/log_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A smaller log is unpacked sooner than a thread is woken. */
#define AHEAD_LOG_MIN ((size_t)64 << 10)

void
log_source_open(struct log_source *source, struct trace *trace)
{
	if (source->trace == trace && source->file.size == trace->file.size)
		return;
	log_source_close(source);
	source->trace = trace;
	source->file = trace->file;
	trace_file_reopen(&source->file);
}

void
log_source_close(struct log_source *source)
{
	if (source->trace == NULL)
		return;
	unpacker_clear(&source->unpacker);
	VECTOR_CLEAR(&source->spare);
	trace_file_close(&source->file);
	source->trace = NULL;
}

/* A process that is still running may have reused the buffer by now. */
static bool
load_live(const struct trace_file *file, const struct stored_chunk *stored,
    byte_vector *bytes)
{
	struct chunk now;

	if (stored->chunk.size > CHUNK_LOG_MAX)
		return false;
	trace_file_read_body(file, stored->offset, &stored->chunk, bytes);
	if (trace_file_read(file, stored->offset, &now, sizeof(now)) !=
		sizeof(now) ||
	    now.id != stored->chunk.id ||
	    now.sequence != stored->chunk.sequence)
		return false;
	while (bytes->count > stored->chunk.settled &&
	    bytes->items[bytes->count - 1] == 0)
		bytes->count--;
	VECTOR_RESERVE(bytes, bytes->count + LOG_PADDING);
	return true;
}

static bool
load_chunk(struct log_source *source, struct unpacker *ahead,
    const struct stored_chunk *stored, byte_vector *bytes)
{
	if (stored->log != NULL) {
		VECTOR_RESERVE(bytes, stored->chunk.log_size + LOG_PADDING);
		memcpy(bytes->items, stored->log,
		    bytes->count = stored->chunk.log_size);
		return true;
	}
	if (stored->is_raw) {
		VECTOR_RESERVE(bytes, stored->chunk.log_size + LOG_PADDING);
		bytes->count = trace_file_read(&source->file,
		    stored->offset + sizeof(stored->chunk), bytes->items,
		    stored->chunk.log_size);
		return bytes->count == stored->chunk.log_size;
	}
	if (stored->chunk.type != CHUNK_LOG)
		return load_live(&source->file, stored, bytes);
	if (ahead != NULL && ahead->stored == stored)
		return unpacker_finish(ahead, bytes);
	unpacker_start(
	    &source->unpacker, &source->file, stored, LOG_PADDING, false);
	return unpacker_finish(&source->unpacker, bytes);
}

/*
 * If a finished chunk is damaged, the buffer that it was made from may still be
 * there. Returns the chunk that was loaded, or NULL.
 */
static const struct chunk *
load_part(struct log_source *source, struct unpacker *ahead, size_t part,
    byte_vector *bytes)
{
	struct trace *trace = source->trace;

	for (size_t i = part, end = trace_next_part(trace, part); i < end; i++)
		if (load_chunk(source, ahead, &trace->log.items[i], bytes)) {
			memset(bytes->items + bytes->count, 0, LOG_PADDING);
			return &trace->log.items[i].chunk;
		}
	trace_note_damage(trace);
	return NULL;
}

bool
log_source_peek(struct log_source *source, size_t part)
{
	return load_part(source, NULL, part, &source->spare) != NULL;
}

static void
read_ahead(struct log_reader *log)
{
	const struct stored_chunk *stored =
	    log->source->trace->log.items + log->next;

	if (log->next < MIN(log->ahead_end, log->last) &&
	    stored->chunk.type == CHUNK_LOG && !stored->is_raw &&
	    stored->chunk.log_size >= AHEAD_LOG_MIN)
		unpacker_start(
		    &log->ahead, &log->source->file, stored, LOG_PADDING, true);
}

static void
begin(struct log_reader *log, const struct chunk *chunk)
{
	size_t size = log->bytes.count;
	size_t settled = MIN(chunk->settled, size);

	log->at = log->bytes.items;
	log->end = log->at + size;
	/* A group is whole once the next one has begun. */
	log->whole = log->at + (size > settled ? size - 1 : settled);
	log->follows_gap = chunk->sequence != log->sequence + 1;
	log->sequence = chunk->sequence;
}

bool
log_reader_advance(struct log_reader *log)
{
	log->at = log->whole = log->end = NULL;
	while (log->next < log->last) {
		const struct chunk *chunk;

		log->part = log->next;
		log->next = trace_next_part(log->source->trace, log->part);
		chunk =
		    load_part(log->source, &log->ahead, log->part, &log->bytes);
		log->lost_end = chunk == NULL;
		if (chunk != NULL) {
			begin(log, chunk);
			read_ahead(log);
			return true;
		}
	}
	return false;
}

void
log_reader_move(struct log_reader *log, size_t part, uint32_t sequence)
{
	log->at = log->whole = log->end = NULL;
	log->next = part;
	log->sequence = sequence;
	log->follows_gap = log->lost_end = false;
}

void
log_reader_clear(struct log_reader *log)
{
	unpacker_clear(&log->ahead);
	VECTOR_CLEAR(&log->bytes);
	log->at = log->whole = log->end = NULL;
}
