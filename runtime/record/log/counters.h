/* Each thread's counters, for code that counts and does not log. */
#ifndef RECORD_COUNTERS_H
#define RECORD_COUNTERS_H

#include "abi.h"

/* __mtcc_counters(), once the registers are saved. */
uint64_t *counters_find(struct abi_function *);

/*
 * Puts new counters, in this process's trace, where the forking thread's were.
 * Call it with the process locked.
 */
void counters_move_to_child(void);

#endif
