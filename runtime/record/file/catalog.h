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

/*
 * Returns an id for a function that may never have been entered, or 0. It does
 * not get a word, because only its entry knows where its locals are.
 */
uint32_t catalog_mention(struct abi_function *);

/* After the output has changed, adds the functions that the new one lacks. */
void catalog_catch_up(void);

/* The word, in this trace, for a word of a parent's trace. 0 if unknown. */
uint32_t catalog_inherit(uint32_t word);

/* Adds each function that has counters in a parent's trace. */
void catalog_inherit_counted(void);

#endif
