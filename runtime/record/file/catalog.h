/*
 * The functions and units that the trace describes. Each is written when it is
 * first used. The recording must be locked.
 */
#ifndef RECORD_CATALOG_H
#define RECORD_CATALOG_H

#include "abi.h"

/*
 * Begins the catalog of a new trace, which has none of the earlier functions.
 */
void catalog_start(void);

/*
 * Writes the function to the trace and gives it its entry word, unless the
 * recording has stopped.
 */
void catalog_add(struct abi_function *);

/*
 * Returns an id for a function that may never have been entered, or 0. It does
 * not get an entry word, because only its entry knows where its locals are.
 */
uint32_t catalog_mention(struct abi_function *);

/* After the output has changed, adds the functions that the new one lacks. */
void catalog_catch_up(void);

/*
 * Converts an entry word of the parent's trace to one of this trace, or to 0 if
 * its function is unknown.
 */
uint32_t catalog_inherit(uint32_t word);

/* Adds each function that has counters in a parent's trace. */
void catalog_inherit_counted(void);

#endif
