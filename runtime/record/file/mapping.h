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
 * `address`, unless it is NULL. The recording must be locked.
 */
long mapping_add(long fd, uint64_t offset, uint64_t size, void *address);

/*
 * These put private zeros in the place of mappings: of the one that holds an
 * address, if there is one; of all; and of those that are past the file's end.
 */
bool mappings_drop(const void *address);
void mappings_disown(void);
void mappings_drop_missing(void);

#endif
