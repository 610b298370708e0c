/*
 * The trace file, which only grows. Whatever fails here stops the recording,
 * says why, and marks the trace. The recording must be locked.
 */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include <stdbool.h>

#include "file.h"

/* Mapped from the file, or NULL. Its fields may be set without the lock. */
extern struct file_header *output_header;

bool output_open(bool is_forked);

/* The chunk has its body's checksum, if it needs one. */
bool output_append(struct chunk, const void *body);

/* Appends an uncompressed chunk that belongs to no stream. */
bool output_describe(enum chunk_type, uint32_t id, const void *, uint32_t size);

/*
 * Appends a chunk whose body is zeros, and maps it for good: at `address`, if
 * that is not NULL.
 */
struct chunk *output_map(struct chunk, void *address);

/* `error` is negated. */
void output_fail(long error);

/* These need no lock. */
void output_note_time(void);
void output_set_state(uint32_t added, uint32_t removed);

/* Leaves the file to the parent. Its mappings become private zeros. */
void output_disown(void);

#endif
