/* The code that --mt-hooks names, and its place in a link. */
#ifndef MTCC_HOOKS_H
#define MTCC_HOOKS_H

#include <stdbool.h>

#include "options.h"

/* Adds it to a linker's job. False, after a message, if it does not build. */
bool hooks_add(const struct options *, GPtrArray *job);

#endif
