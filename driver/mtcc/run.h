#ifndef MTCC_RUN_H
#define MTCC_RUN_H

#include "command/options.h"

/* Does what clang would with its command, but traced. Returns the exit code. */
int run_command(const struct options *);

#endif
