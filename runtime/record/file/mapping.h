/*
 * The parts of each output that are mapped. None is ever unmapped, since code
 * may have a pointer into it in a register. Private zeros take its place.
 */
#ifndef RECORD_MAPPING_H
#define RECORD_MAPPING_H

#include "state/recording.h"

/*
 * Returns where the byte at `offset` is, or an error negated. That is at
 * `address`, unless it is NULL. The recording must be locked.
 */
long mapping_add(long fd, uint64_t offset, uint64_t size, void *address);

/* Drops the mapping that holds an address. Returns false if none does. */
bool mappings_drop(const void *address);

/* Drops those that are past their file's end. */
void mappings_drop_missing(void);

/* Drops and forgets all of an output's. One that starts at `spared` stays. */
void mappings_close(enum output, const void *spared);

#endif
