/*
 * The checks keep several bytes for each of the program's, so they miss the
 * cache far more often than it does. A span says which records it will need, so
 * all its misses are started together, before it is taken.
 */
#ifndef ANALYSIS_CHECK_DISPATCH_PREFETCH_H
#define ANALYSIS_CHECK_DISPATCH_PREFETCH_H

#include "analysis/check/dispatch/packing.h"
#include "analysis/check/threads/races.h"

void prefetch_span(const struct races *, const struct packed_span *);

#endif
