/* Finds the events of a segment that are about a word of memory. */
#ifndef DEBUG_MEMORY_INDEX_H
#define DEBUG_MEMORY_INDEX_H

#include "debug/timeline/segment.h"

#define WORD_SIZE 8

struct memory_index {
	uint32_t *starts; /* Of each bucket in `indexes`, and then their end. */
	uint32_t *indexes; /* In order within a bucket. */
	/* What memory.c has found out about the time before the segment. */
	GHashTable *readings, *objects;
};

/* The events from `first` up to `end` include all that are about one word. */
struct candidates {
	const uint32_t *first, *end;
	/* The first that is not before the given index. */
	const uint32_t *split;
};

/* Makes the index, if the segment has none. */
struct memory_index *memory_index_of(struct segment *);

struct candidates memory_index_find(
    struct segment *, uint64_t address, uint32_t before);

#endif
