/* A finished chunk on its way from the file to a log. */
#ifndef READ_UNPACKER_H
#define READ_UNPACKER_H

#include "file/trace.h"
#include "task.h"

/* All zeros is an idle one. It must not move while it is in use. */
struct unpacker {
	const struct stored_chunk *stored; /* NULL if it is idle. */
	byte_vector packed, log;
	struct task task;
	bool is_intact;
};

/*
 * Reads a chunk, and makes room for `padding` more bytes than its log has.
 * `in_parallel` asks for another thread to unpack it, if one can be had.
 */
void unpacker_start(struct unpacker *, const struct trace_file *,
    const struct stored_chunk *, size_t padding, bool in_parallel);

/* Exchanges `log` for the chunk's. Returns false if that is damaged. */
bool unpacker_finish(struct unpacker *, byte_vector *log);

void unpacker_clear(struct unpacker *);

#endif
