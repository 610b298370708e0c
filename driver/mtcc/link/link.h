/* The runtime's place in a link. */
#ifndef MTCC_LINK_H
#define MTCC_LINK_H

#include "command/options.h"

/*
 * Runs the linker's job with the runtime added, and returns its status. Exits
 * if the user's hooks do not build.
 */
int link_traced(const struct options *, GPtrArray *job);

/* Prints the arguments that make another compiler driver do the same. */
void link_print_libraries(const struct options *);

#endif
