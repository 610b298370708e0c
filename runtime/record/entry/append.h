/*
 * Lets the runtime add a record to the calling thread's log, between the groups
 * that traced code writes. It is safe in any thread and in signal handlers, and
 * usually makes no system call. While recording is paused or stopped, records
 * are dropped. A record alone starts no trace, since the program may have no
 * traced code: the first few are kept until a trace starts.
 */
#ifndef RECORD_APPEND_H
#define RECORD_APPEND_H

#include "log/stream.h"
#include "mttrace.h"

/*
 * `record` begins with its tag, and has at most LOG_LABEL_MAX + 8 bytes. The
 * time is logged before it if `is_timed`, and always once there are threads.
 */
void log_append(const void *record, size_t size, bool is_timed);

/*
 * Logs an event of the call that traced code is in. If `is_late`, it keeps the
 * time of the record before it, and so precedes what other threads did since.
 */
void log_event(enum mt_kind, const void *address, size_t size, bool is_late);

/*
 * Logs the records that were kept from before the trace started. Call
 * stream_make_room() first.
 */
void log_append_early(struct stream *);

/* Logs a new thread's handle, the first time. Call stream_make_room() first. */
void log_thread_start(struct stream *);

#endif
