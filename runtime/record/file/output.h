/*
 * The trace file, which only grows. Whatever fails here stops the recording,
 * says why, and marks the trace. The recording must be locked.
 */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include "file/write.h"
#include "state/recording.h"

/*
 * Mapped from the files, or NULL. Their fields may be set without the lock.
 * While a window is open there are two, and `output_header` is the window's.
 */
extern _Atomic(struct file_header *) output_headers[OUTPUT_COUNT];
extern _Atomic(struct file_header *) output_header;

/* Opens the process's own trace, and sets the recording's state. */
void output_open(bool is_forked);

/*
 * Makes a window the output, in place of the process's own trace. Returns 0, or
 * an error negated.
 */
long output_open_window(const char *path, uint64_t limit);
void output_close_window(void);

/* Whether mttrace takes the buffers as they fill. */
bool output_is_live(void);

/* Stops a live recording if its reader has gone, and then returns false. */
bool output_has_reader(void);

/* Appends a chunk. The caller has set its body's checksum, if it needs one. */
bool output_append(struct chunk, const void *body);

/* Appends all of the chunks, or none. */
bool output_append_batch(struct new_chunk *, size_t count);

/* Appends an uncompressed chunk that belongs to no stream. */
bool output_describe(enum chunk_type, uint32_t id, const void *, uint32_t size);

/*
 * Appends a chunk whose body is zeros, and maps it for good: at `address`, if
 * that is not NULL.
 */
struct chunk *output_map(struct chunk, void *address);

/* `error` is negated. */
void output_fail(long error);

/*
 * These need no lock. output_set_ending() is about the whole process, so it
 * marks both the process's own trace and an open window.
 */
void output_note_time(void);
void output_set_state(uint32_t added, uint32_t removed);
void output_set_ending(uint32_t added, uint32_t removed);

/* Leaves the files to the parent. Their mappings become private zeros. */
void output_disown(void);

#endif
