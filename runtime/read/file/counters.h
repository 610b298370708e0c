/* Works out every edge's count from the few that `counts` code keeps. */
#ifndef READ_COUNTERS_H
#define READ_COUNTERS_H

#include "file/trace.h"

/* Adds to counts[site]. The trace's file must be open. */
void trace_add_counters(struct trace *, const struct trace_file *,
    struct pool *scratch, uint64_t *counts);

#endif
