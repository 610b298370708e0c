/*
 * The scan of the heap's analysis. It picks allocations, frees and the calls
 * that give pointers to code whose accesses are unknown. It drops
 * each access to bytes that it has seen accessed in the same way since they
 * were allocated, which is nearly every access.
 */
#ifndef ANALYSIS_HEAP_FIRST_USES_H
#define ANALYSIS_HEAP_FIRST_USES_H

#include "analysis/analysis.h"

void *first_uses_new(const struct mt_program *);
void first_uses_scan(void *part, const struct span *, uint64_t *picks);
void first_uses_merge(struct analysis *, void *part);
void first_uses_end_part(struct analysis *, void *part);

#endif
