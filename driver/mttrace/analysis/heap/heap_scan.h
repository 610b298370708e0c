/*
 * The scan of the heap's analysis. It picks allocations, frees, gaps and the
 * calls that give pointers to code whose accesses are unknown. It picks no
 * access, but lists the bytes that were used between one allocation or free and
 * the next.
 */
#ifndef ANALYSIS_HEAP_HEAP_SCAN_H
#define ANALYSIS_HEAP_HEAP_SCAN_H

#include "analysis/analysis.h"
#include "state/maps/shadow_memory.h"

struct heap_scan *heap_scan_new(const struct mt_program *);
void heap_scan_free(struct heap_scan *);
void heap_scan(void *part, const struct span *, uint64_t *picks);

/*
 * Marks in `usage` the accesses that came before the slice's nth allocation or
 * free, from 1, and that have not been marked yet.
 */
void heap_scan_mark(struct heap_scan *, struct shadow_memory *usage, size_t n);

/* Marks the rest, and readies the scan for another slice. */
void heap_scan_finish(struct heap_scan *, struct shadow_memory *usage);

#endif
