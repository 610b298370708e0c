#include "file/unpacker.h"

#include <stdlib.h>

#include "unpack.h"

static void
unpack(void *argument)
{
	struct unpacker *job = argument;
	const struct chunk *chunk = &job->stored->chunk;
	uint8_t *body = job->packed.items;

	job->is_intact = chunk_checksum(chunk, body) == chunk->checksum &&
	    chunk_unpack(chunk, body, job->log.items, body + chunk->size);
}

static void
make_idle(struct unpacker *job)
{
	task_wait(&job->task);
	job->stored = NULL;
}

void
unpacker_start(struct unpacker *job, const struct trace_file *file,
    const struct stored_chunk *stored, size_t padding, bool in_parallel)
{
	const struct chunk *chunk = &stored->chunk;

	make_idle(job);
	job->stored = stored;
	job->is_intact = false;
	if (chunk->log_size > CHUNK_LOG_MAX ||
	    chunk->size > 2 * CHUNK_LOG_MAX ||
	    !trace_file_read_body(file, stored->offset, chunk, &job->packed))
		return;
	VECTOR_RESERVE(&job->log, chunk->log_size + padding);
	job->log.count = chunk->log_size;
	VECTOR_RESERVE(
	    &job->packed, chunk->size + UNPACK_SCRATCH_SIZE(chunk->log_size));
	if (in_parallel)
		task_submit(&job->task, unpack, job);
	else
		unpack(job);
}

bool
unpacker_finish(struct unpacker *job, byte_vector *log)
{
	byte_vector spent = *log;

	make_idle(job);
	*log = job->log;
	job->log = spent;
	return job->is_intact;
}

void
unpacker_clear(struct unpacker *job)
{
	make_idle(job);
	task_clear(&job->task);
	VECTOR_CLEAR(&job->packed);
	VECTOR_CLEAR(&job->log);
}
