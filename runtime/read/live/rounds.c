#include "live/rounds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/failure.h"
#include "file/descriptions.h"
#include "file/running.h"
#include "file/scan.h"
#include "replay/checkpoint.h"
#include "replay/skip.h"

#define STREAM_ID_MAX (1u << 26)

/* Where a stream has got to. */
struct progress {
	struct checkpoint *start; /* Of its next part. A round borrows it. */
	uint32_t given;		  /* Bytes of that part. */
	uint32_t number, thread;
	bool is_in_round;
};

struct rounds {
	const char *name;
	VECTOR(struct progress) streams; /* By id. */
	chunk_vector parts, counters;

	/* These find the checkpoints. */
	struct log_source source;
	struct skipper skipper;
	struct batch batch;
	struct decoder decoder;
	struct stream stream;
};

void
rounds_open(struct trace *trace, const char *path, const char *name)
{
	trace->file.fd = -1;
	trace->rounds = POOL_NEW(&trace->pool, struct rounds, 1);
	trace->rounds->name = pool_string(&trace->pool, name, strlen(name));
	trace_file_open(
	    &trace->file, pool_string(&trace->pool, path, strlen(path)));
	trace_file_close(&trace->file);
}

static struct checkpoint *
find_checkpoint(struct trace *trace, uint32_t index, size_t part)
{
	struct rounds *rounds = trace->rounds;

	log_source_open(&rounds->source, trace);
	decoder_open(&rounds->decoder, trace, &rounds->batch);
	stream_clear(&rounds->stream);
	parking_clear(&rounds->decoder.parking);
	stream_init(&rounds->stream, &rounds->decoder, &rounds->source, index);
	skip_to_part(&rounds->skipper, &rounds->stream, part);
	return checkpoint_take(&rounds->stream);
}

/*
 * Takes a checkpoint at each stream's last part, where the next round resumes.
 * That is a buffer which is still open, or else an empty stand-in for the next.
 */
static void
save_progress(struct trace *trace)
{
	for (uint32_t i = 0; i < trace->streams.count; i++) {
		size_t last = trace->streams.items[i].end - 1;
		const struct chunk *chunk = &trace->log.items[last].chunk;
		struct progress *progress =
		    &trace->rounds->streams.items[chunk->id];

		progress->start = find_checkpoint(trace, i, last);
		progress->given = chunk->log_size;
		progress->is_in_round = false;
	}
}

static void
drop_round(struct trace *trace)
{
	for (size_t i = 0; trace->notes != NULL && i < trace->log.count; i++)
		free(trace->notes[i].checkpoint);
	free(trace->notes);
	trace->notes = NULL;
	trace->log.count = trace->streams.count = 0;
}

static void
read_header(struct trace *trace, bool is_last)
{
	struct file_header *header = &trace->file.header;

	trace_file_reopen(&trace->file);
	trace_file_read(&trace->file, 0, header, sizeof(*header));
	if (!is_last) {
		header->size = header->rounds.size;
		header->signal = 0;
	}
	trace->file.size = header->size;
	trace->has_more_rounds = !is_last;
	trace->is_running = is_last && trace_file_may_change(&trace->file);
}

/* Counters are read once, when they have stopped. */
static void
hold_counters(struct trace *trace)
{
	chunk_vector *held = &trace->rounds->counters;

	for (size_t i = 0; i < trace->counters.count; i++)
		VECTOR_PUSH(held, trace->counters.items[i]);
	trace->counters.count = 0;
	for (size_t i = 0; !trace->has_more_rounds && i < held->count; i++)
		VECTOR_PUSH(&trace->counters, held->items[i]);
}

/* Returns NULL if the chunk is damaged. */
static struct progress *
progress_of(struct trace *trace, const struct chunk *chunk)
{
	struct rounds *rounds = trace->rounds;
	struct progress *progress;

	if (chunk->id > STREAM_ID_MAX || chunk->log_size > CHUNK_LOG_MAX ||
	    chunk->thread - 1 >= MAX(trace->file.header.threads, 1)) {
		trace->is_damaged = true;
		return NULL;
	}
	while (rounds->streams.count <= chunk->id)
		VECTOR_PUSH(&rounds->streams, (struct progress){.start = NULL});
	progress = &rounds->streams.items[chunk->id];
	if (progress->start != NULL)
		return progress;
	if ((progress->start = calloc(1, sizeof(struct checkpoint))) == NULL)
		fail_for_memory();
	progress->start->is_lost = true;
	progress->number = trace->stream_total++;
	progress->thread = chunk->thread;
	return progress;
}

static void
add_part(struct trace *trace, struct stored_chunk part, bool is_full)
{
	struct progress *progress = progress_of(trace, &part.chunk);
	uint32_t next;

	if (progress == NULL)
		return;
	next = progress->start->sequence + 1;
	if (part.chunk.sequence < next ||
	    (part.chunk.sequence == next && !is_full &&
		part.chunk.log_size <= progress->given))
		return;
	if (part.is_raw) {
		part.chunk.type = CHUNK_LOG;
		part.chunk.is_full = is_full;
	}
	progress->is_in_round = true;
	VECTOR_PUSH(&trace->rounds->parts, part);
}

/* In the last round, buffers are read as those of any other trace are. */
static void
add_buffer(struct trace *trace, struct stored_chunk buffer)
{
	struct chunk *chunk = &buffer.chunk;

	trace_file_read(&trace->file, buffer.offset, chunk, sizeof(*chunk));
	if (chunk->sequence == 0)
		return;
	if (!trace->has_more_rounds) {
		chunk->log_size = chunk->settled =
		    MAX(chunk->settled, chunk->log_size);
		buffer.is_raw = trace->is_running;
		add_part(trace, buffer, true);
	} else if (chunk->is_full || chunk->log_size != 0) {
		if (!chunk->is_full)
			chunk->settled = chunk->log_size;
		buffer.is_raw = true;
		add_part(trace, buffer, chunk->is_full);
	}
}

static struct stored_chunk
empty_part(uint32_t id, uint32_t thread, uint32_t sequence)
{
	return (struct stored_chunk){.is_raw = true,
	    .chunk = {.type = CHUNK_LOG,
		.id = id,
		.thread = thread,
		.sequence = sequence}};
}

/*
 * A stream that logged nothing in the last round may still have open frames. It
 * gets an empty part, so that they are closed as the process ends.
 */
static void
add_unfinished_streams(struct rounds *rounds)
{
	for (uint32_t id = 0; id < rounds->streams.count; id++) {
		const struct progress *progress = &rounds->streams.items[id];

		if (progress->start != NULL && !progress->is_in_round &&
		    !progress->start->is_closed)
			VECTOR_PUSH(&rounds->parts,
			    empty_part(id, progress->thread,
				progress->start->sequence + 1));
	}
}

static void
find_parts(struct trace *trace)
{
	struct rounds *rounds = trace->rounds;

	rounds->parts.count = 0;
	for (size_t i = 0; i < trace->log.count; i++)
		add_part(trace, trace->log.items[i], true);
	trace->log.count = 0;
	for (size_t i = 0; i < trace->buffers.count; i++)
		add_buffer(trace, trace->buffers.items[i]);
	if (!trace->has_more_rounds)
		add_unfinished_streams(rounds);
	chunks_sort(&rounds->parts);
}

static void
end_stream(struct trace *trace, size_t first)
{
	struct stored_chunk last = trace->log.items[trace->log.count - 1];
	const struct progress *progress =
	    &trace->rounds->streams.items[last.chunk.id];

	if (trace->has_more_rounds && (!last.is_raw || last.chunk.is_full))
		VECTOR_PUSH(&trace->log,
		    empty_part(last.chunk.id, last.chunk.thread,
			last.chunk.sequence + 1));
	VECTOR_PUSH(&trace->streams,
	    (struct stream_parts){.first = first,
		.end = trace->log.count,
		.number = progress->number,
		.given = progress->given});
}

static void
list_streams(struct trace *trace)
{
	const chunk_vector *parts = &trace->rounds->parts;

	for (size_t i = 0, first = 0; i < parts->count; i++) {
		VECTOR_PUSH(&trace->log, parts->items[i]);
		if (i + 1 == parts->count ||
		    parts->items[i + 1].chunk.id != parts->items[i].chunk.id) {
			end_stream(trace, first);
			first = trace->log.count;
		}
	}
}

static void
place_checkpoints(struct trace *trace)
{
	trace->notes = calloc(trace->log.count + 1, sizeof(*trace->notes));
	if (trace->notes == NULL)
		fail_for_memory();
	for (size_t i = 0; i < trace->streams.count; i++) {
		size_t first = trace->streams.items[i].first;
		struct progress *progress =
		    &trace->rounds->streams
			 .items[trace->log.items[first].chunk.id];

		progress->start->part = first;
		trace->notes[first].checkpoint = progress->start;
		progress->start = NULL;
	}
}

void
rounds_release(struct trace *trace)
{
	save_progress(trace);
	drop_round(trace);
}

void
rounds_advance(struct trace *trace, struct program *program, bool is_last)
{
	struct rounds *rounds = trace->rounds;

	rounds->batch.program = program;
	read_header(trace, is_last);
	trace_scan(trace);
	trace_load_descriptions(trace, program);
	hold_counters(trace);
	find_parts(trace);
	list_streams(trace);
	place_checkpoints(trace);
	trace_describe_process(trace);
	trace->about.path = rounds->name;
	trace_file_close(&trace->file);
}

void
rounds_close(struct trace *trace)
{
	struct rounds *rounds = trace->rounds;

	if (rounds == NULL)
		return;
	drop_round(trace);
	for (size_t id = 0; id < rounds->streams.count; id++)
		free(rounds->streams.items[id].start);
	VECTOR_CLEAR(&rounds->streams);
	VECTOR_CLEAR(&rounds->parts);
	VECTOR_CLEAR(&rounds->counters);
	stream_clear(&rounds->stream);
	skipper_clear(&rounds->skipper);
	decoder_close(&rounds->decoder);
	batch_clear(&rounds->batch);
	log_source_close(&rounds->source);
}
