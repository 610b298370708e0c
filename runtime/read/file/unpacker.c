#include "file/unpacker.h"

#include <stdlib.h>

#include "unpack.h"

static void
unpack(void *argument)
{
	struct unpacking *job = argument;
	const struct chunk *chunk = &job->piece->chunk;
	uint8_t *body = job->packed.items;

	job->is_intact = chunk_checksum(chunk, body) == chunk->checksum &&
	    chunk_unpack(chunk, body, job->log.items, body + chunk->size);
}

static void
make_idle(struct unpacking *job)
{
	task_wait(&job->task);
	job->piece = NULL;
}

void
unpacking_start(struct unpacking *job, const struct source *source,
    const struct piece *piece, size_t padding, bool in_parallel)
{
	const struct chunk *chunk = &piece->chunk;

	make_idle(job);
	job->piece = piece;
	job->is_intact = false;
	if (chunk->log_size > CHUNK_LOG_MAX ||
	    chunk->size > 2 * CHUNK_LOG_MAX ||
	    !source_read_body(source, piece->offset, chunk, &job->packed))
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
unpacking_finish(struct unpacking *job, byte_vector *log)
{
	byte_vector spent = *log;

	make_idle(job);
	*log = job->log;
	job->log = spent;
	return job->is_intact;
}

void
unpacking_clear(struct unpacking *job)
{
	make_idle(job);
	task_clear(&job->task);
	VECTOR_CLEAR(&job->packed);
	VECTOR_CLEAR(&job->log);
}
