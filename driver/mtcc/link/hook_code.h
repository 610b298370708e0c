/* The code that --mt-hooks names, and its place in a link. */
#ifndef MTCC_HOOK_CODE_H
#define MTCC_HOOK_CODE_H

#include <stdbool.h>

#include "command/options.h"

/* Adds it to a linker's job. False, after a message, if it does not build. */
bool hook_code_add(const struct options *, const char *triple, GPtrArray *job);

#endif
