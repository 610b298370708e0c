/* A finished chunk on its way from the file to a log. */
#ifndef READ_UNPACKING_H
#define READ_UNPACKING_H

#include "file/trace.h"
#include "task.h"

/* All zeros is an idle one. It must not move while it is in use. */
struct unpacking {
	const struct piece *piece; /* NULL if it is idle. */
	byte_vector packed, log;
	struct task task;
	bool is_intact;
};

/*
 * Reads a piece, and makes room for `padding` more bytes than its log has.
 * `in_parallel` asks for another thread to unpack it, if one can be had.
 */
void unpacking_start(struct unpacking *, const struct source *,
    const struct piece *, size_t padding, bool in_parallel);

/* Exchanges `log` for the piece's. Returns false if that is damaged. */
bool unpacking_finish(struct unpacking *, byte_vector *log);

void unpacking_clear(struct unpacking *);

#endif
