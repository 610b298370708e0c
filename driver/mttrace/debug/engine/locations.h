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

/*
 * The statements that lead straight to a call of a function, which need not be
 * traced. The globs end in NULL. Returns NULL if there is no such call.
 */
GArray *location_of_calls(const struct debugger *, const char *const *globs);

enum skip_kind { SKIP_FUNCTION, SKIP_REGEX, SKIP_FILE };

/* Adds to the debugger's `is_skipped`. Fails if no statement matches. */
bool location_skip(
    struct debugger *, enum skip_kind, const char *text, GError **);

bool location_has(const GArray *sites, uint32_t site);

#endif
