/* The bytes of a trace file. Only the trace being read has its file open. */
#ifndef READ_SOURCE_H
#define READ_SOURCE_H

#include <stdbool.h>

#include "base/pool.h"
#include "file.h"

typedef VECTOR(uint8_t) byte_vector;

struct source {
	const char *path;
	int fd;
	uint64_t size;
	struct file_header header; /* Fields that its version lacks are 0. */
	char command[sizeof(struct file_header)];
};

/* Opens the file and reads its header. Fails if it is not a trace. */
void source_open(struct source *, const char *path);

/* Fails if another trace has taken its place. */
void source_reopen(struct source *);
void source_close(struct source *);

/* Returns how many of the bytes the file has. */
size_t source_read(const struct source *, uint64_t offset, void *, size_t size);

/* Reads the body of the chunk at `offset`. False if it is not all there. */
bool source_read_body(const struct source *, uint64_t offset,
    const struct chunk *, byte_vector *body);

/* `what` is a thing that the file has, such as "a plan". */
_Noreturn void source_fail_too_new(const struct source *, const char *what);

uint64_t source_nanoseconds(const struct source *, uint64_t ticks);

#endif
