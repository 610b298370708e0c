/*
 * The functions and units that the trace describes. Each is written when it is
 * first used. The recording must be locked.
 */
#ifndef RECORD_CATALOG_H
#define RECORD_CATALOG_H

#include "abi.h"

/* A new trace has none of what was added before. */
void catalog_start(void);

/* Gives the function its word, unless the recording has stopped. */
void catalog_add(struct abi_function *);

/* The word, in this trace, for a word of a parent's trace. 0 if unknown. */
uint32_t catalog_inherit(uint32_t word);

/* Adds each function that has counters in a parent's trace. */
void catalog_inherit_counted(void);

#endif
