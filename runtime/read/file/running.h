/*
 * Reads the trace of a process that is still running, as it was at one moment.
 * The process reuses its buffers, so they are copied when the trace is opened.
 */
#ifndef READ_RUNNING_H
#define READ_RUNNING_H

#include "file/trace.h"

/* Whether the open file may still be written to. */
bool trace_file_may_change(const struct trace_file *);

/* Does the work of trace_scan(), and fills and sorts the trace's log. */
void trace_scan_running(struct trace *);

#endif
