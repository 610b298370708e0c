/* Finds the variable or the block that held an address at some time. */
#ifndef DEBUG_OBJECTS_H
#define DEBUG_OBJECTS_H

#include "debug/timeline/timeline.h"

struct lifetime {
	uint64_t address, size; /* If nothing is known, the one byte. */
	uint64_t start;	 /* The time of its entry or its allocation, or 0. */
	bool is_resized; /* It began as a block that realloc() left in place. */
};

/* It is the latest to have begun before `time`, and may since have ended. */
struct lifetime object_at(struct timeline *, uint64_t time, uint64_t address);

#endif
