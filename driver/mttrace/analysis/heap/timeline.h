/* Live bytes over a run of unknown length, in a few periods of equal length. */
#ifndef ANALYSIS_HEAP_TIMELINE_H
#define ANALYSIS_HEAP_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

enum { HEAP_PERIODS = 16 };

struct heap_period {
	uint64_t start;			 /* The allocations before it. */
	uint64_t peak_bytes, live_bytes; /* The most, and what it ended with. */
};

/* It starts with a `length` of 1. */
struct heap_timeline {
	struct heap_period periods[HEAP_PERIODS];
	size_t count;
	uint64_t length; /* Of each period. */
};

/* Call it before each allocation, with the number of earlier ones. */
void heap_timeline_extend(
    struct heap_timeline *, uint64_t clock, uint64_t live_bytes);

void heap_timeline_set(struct heap_timeline *, uint64_t live_bytes);

#endif
