/*
 * Writes what the units that were built with `state` begin with: the addresses
 * of their globals, and the data segments of the files that they are in. The
 * recording must be locked.
 */
#ifndef RECORD_MEMORY_IMAGE_H
#define RECORD_MEMORY_IMAGE_H

#include "abi_state.h"

/* Has all the units written again, for a new trace. */
void memory_image_start(void);

/*
 * Writes the initial memory of the units that are new. It calls `add_unit` to
 * put the plan of each in the trace, and to give it an id.
 */
void memory_image_write(bool (*add_unit)(struct abi_unit *));

#endif
