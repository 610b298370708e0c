/* Says what is at an address, as an expression that the user could type. */
#ifndef DEBUG_PLACES_H
#define DEBUG_PLACES_H

#include "debug/engine/debugger.h"

/*
 * Appends a name for `size` bytes at an address that an access touched, and
 * returns their type. `likely` serves if no type is known; it may be NULL.
 */
const struct declaration *place_describe(GString *, struct debugger *,
    const struct occurrence *access, struct memory_range,
    const struct declaration *likely);

#endif
