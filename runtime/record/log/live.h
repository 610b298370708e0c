/*
 * The buffers of a live trace. Nothing is compressed or appended: mttrace reads
 * the buffers where they are, a round at a time, and they are then reused by
 * any stream. A round has all that has been logged so far, in open buffers too,
 * so that a thread which sleeps holds back no events. When too much is unread,
 * a thread that needs a buffer waits. See struct file_rounds.
 */
#ifndef RECORD_LIVE_H
#define RECORD_LIVE_H

#include "log/buffer.h"

/*
 * As buffers_open() and buffers_close(). The log ends at `*saved_end`, or at
 * the calling thread's cursor while that is NULL.
 */
struct chunk *live_open(struct buffers *, uint8_t *const *saved_end);
void live_close(struct buffers *, uint32_t log_size);

#endif
