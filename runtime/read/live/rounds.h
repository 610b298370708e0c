/*
 * Reads a live trace, which the recorder hands over in rounds: see struct
 * file_rounds. The trace's log has only the parts of the present round, and its
 * streams are only those that have any, so cursors read a round as they would
 * read a small trace.
 *
 * Each stream's first part comes with a checkpoint, which was taken in the last
 * round. A buffer that was still open then is given again from its start, and
 * cursors pass over the bytes that they have had.
 */
#ifndef READ_ROUNDS_H
#define READ_ROUNDS_H

#include "file/trace.h"

/* Readies a trace that is all zeros. `name` is for messages. */
void rounds_open(struct trace *, const char *path, const char *name);

/* Ends a round, after which its buffers may be reused. */
void rounds_release(struct trace *);

/* Begins the next round, once the last has been released. */
void rounds_advance(struct trace *, struct program *, bool is_last);

/* Call it before trace_clear(). It does nothing to a trace that is not live. */
void rounds_close(struct trace *);

#endif
