/* Each thread's counters, for code that counts and does not log. */
#ifndef RECORD_COUNTERS_H
#define RECORD_COUNTERS_H

#include "abi.h"

/* Numbers the function's counters, and maps them. Call it on the slow path. */
void counters_add(struct abi_function *);

/* Where this thread counts for the function. It is never NULL. */
uint64_t *counters_of(const struct abi_function *);

/*
 * Puts new counters, in this process's trace, where the forking thread's were.
 * The recording must be locked.
 */
void counters_move_to_child(void);

#endif
