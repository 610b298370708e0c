/*
 * The parts of the trace that are mapped. None is ever unmapped, since code
 * that a signal interrupted may have a pointer into it in a register.
 */
#ifndef RECORD_MAPPING_H
#define RECORD_MAPPING_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Returns where the byte at `offset` is, or an error negated. That is at
 * `address`, unless it is NULL. Call it with the process locked.
 */
long mapping_add(long fd, uint64_t offset, uint64_t size, void *address);

/*
 * Private zeros take the place of the one that has an address, if any does; of
 * all; or of those that the file has lost.
 */
bool mappings_drop(const void *address);
void mappings_disown(void);
void mappings_drop_missing(void);

#endif
