/* Finds a trace's chunks, and steps over any damage between them. */
#ifndef READ_SCAN_H
#define READ_SCAN_H

#include "file/trace.h"

/* Adds to the trace's lists the chunks from `scanned` to the file's end. */
void trace_scan(struct trace *);

/* Sorts by id, then sequence, then type. */
void chunks_sort(chunk_vector *);

#endif
