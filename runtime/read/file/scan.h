/* Finds a trace's chunks, and steps over any damage between them. */
#ifndef READ_SCAN_H
#define READ_SCAN_H

#include "file/trace.h"

/* Fills the trace's lists of chunks, and sorts them. */
void trace_scan(struct trace *);

#endif
