/* Finds the statements that a breakpoint's location stands for. */
#ifndef DEBUG_LOCATIONS_H
#define DEBUG_LOCATIONS_H

#include "debug/engine/debugger.h"

/*
 * These return sites (uint32_t) in order, never none; or NULL with an error.
 * A line that has no code stands for the next that has.
 */

/* Takes LINE, +OFFSET, -OFFSET, FILE:LINE, FUNCTION, FILE:FUNCTION, or "". */
GArray *location_find(const struct debugger *, const char *text, GError **);

/* The file may be in another folder than it was when it was compiled. */
GArray *location_in_file(
    const struct debugger *, const char *path, unsigned line, GError **);

bool location_has(const GArray *sites, uint32_t site);

#endif
