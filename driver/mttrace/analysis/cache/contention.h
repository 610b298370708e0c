/* Judges the parties to one cache line. */
#ifndef ANALYSIS_CACHE_CONTENTION_H
#define ANALYSIS_CACHE_CONTENTION_H

#include <glib.h>

#include "analysis/cache/shared_lines.h"

/*
 * The fewest accesses that each of two parties must make to count as rivals.
 * Setting up data for a thread, or collecting its result, takes fewer.
 */
enum { FEWEST_INTERLEAVED = 10, FEWEST_IN_TURN = 100 };

/* Reorders `parties`, and calls the handler for each way that they share. */
void contention_judge(
    GPtrArray *parties, uint64_t address, contention_handler *, void *context);

#endif
