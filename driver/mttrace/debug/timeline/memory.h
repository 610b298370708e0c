/*
 * The program's memory at any time. No copy of it is kept. A byte has what the
 * last event about it says, which is looked for in the time's own segment, then
 * in the summaries of those before, and last in the program's first contents.
 */
#ifndef DEBUG_MEMORY_H
#define DEBUG_MEMORY_H

#include "debug/symbols/certainty.h"
#include "debug/timeline/timeline.h"

/* Reads as of just before `time`. Gives each byte an enum certainty. */
void memory_read(struct timeline *, uint64_t time, uint64_t address,
    size_t size, uint8_t *bytes, uint8_t *certainties);

/*
 * The same, but it may stop after a byte that seems to end a string, since the
 * bytes beyond can take a search of the whole run. Returns how many it has
 * read, which is at least one. If the string goes on, the caller asks again.
 */
size_t memory_read_string(struct timeline *, uint64_t time, uint64_t address,
    size_t size, uint8_t *bytes, uint8_t *certainties);

#endif
