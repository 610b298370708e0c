/* The bytes of a trace file. Each cursor opens a copy while it reads. */
#ifndef READ_TRACE_FILE_H
#define READ_TRACE_FILE_H

#include <stdbool.h>

#include "base/pool.h"
#include "file.h"

typedef VECTOR(uint8_t) byte_vector;

struct trace_file {
	const char *path;
	int fd;
	uint64_t size;
	struct file_header header; /* Fields that its version lacks are 0. */
	char command[sizeof(struct file_header)];
};

/* Opens the file and reads its header. Fails if it is not a trace. */
void trace_file_open(struct trace_file *, const char *path);

/* Fails if another trace has taken its place. */
void trace_file_reopen(struct trace_file *);
void trace_file_close(struct trace_file *);

/* Returns how many of the bytes the file has. */
size_t trace_file_read(
    const struct trace_file *, uint64_t offset, void *, size_t size);

/* Reads the body of the chunk at `offset`. False if it is not all there. */
bool trace_file_read_body(const struct trace_file *, uint64_t offset,
    const struct chunk *, byte_vector *body);

/* `what` is a thing that the file has, such as "a plan". */
_Noreturn void trace_file_fail_too_new(
    const struct trace_file *, const char *what);

/* How ticks relate to the monotonic clock. The span has at least one tick. */
struct clock_rate {
	struct file_clock start, span;
};

struct clock_rate trace_file_rate(const struct trace_file *);
uint64_t trace_file_nanoseconds(const struct trace_file *, uint64_t ticks);
uint64_t trace_file_ticks(const struct trace_file *, uint64_t nanoseconds);

#endif
