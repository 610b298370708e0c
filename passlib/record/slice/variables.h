/*
 * Unoptimised code keeps every variable in memory, so most of the values that
 * it loads are ones that it has just stored. A local whose address is never
 * taken is therefore given a slot, which each store sets. The reader then knows
 * the value of a load from it, and of most stores, without any bytes in the
 * log.
 */
#ifndef PASSLIB_VARIABLES_H
#define PASSLIB_VARIABLES_H

#include "record/function/traced.h"

/* Fills in `known_loads`, and rewrites the notes of values to match. */
void variables_find(struct traced_function *);

#endif
