/* Writes to a trace file. Each function returns 0, or an error negated. */
#ifndef RECORD_WRITE_H
#define RECORD_WRITE_H

#include <stddef.h>

#include "file.h"

struct new_chunk {
	struct chunk chunk;
	const void *body; /* NULL for zeros. */
};

/* So many chunks take one system call. */
#define WRITE_BATCH_MAX 6

long write_bytes(long fd, uint64_t offset, const void *, size_t size);

/* Completes the chunks' headers, and writes the chunks one after another. */
long write_chunks(long fd, uint64_t offset, struct new_chunk *, size_t count);

#endif
