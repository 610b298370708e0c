/* Opens a trace's file, and indexes it. */
#ifndef READ_OPEN_H
#define READ_OPEN_H

#include "file/trace.h"

/* Fills a trace that is all zeros. It must be cleared even if this fails. */
void trace_open(struct trace *, struct program *, const char *path);

#endif
