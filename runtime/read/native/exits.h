/* Compiles the ways from one path to the next: jumps, calls and returns. */
#ifndef READ_NATIVE_EXITS_H
#define READ_NATIVE_EXITS_H

#include "native/output.h"

/* Makes the code and the table that choose a route's path by its tag. */
void compile_route(struct native *, struct route *);

/* Jumps to `stop` if the log or the batch is near its end. */
void compile_checks(struct native *, struct section *, label stop);

/* The data that compile_exit() needs, beyond what any path does. */
size_t exit_table_size(const struct path *);

/*
 * Compiles a path's exit. If `likely` is a path, the code ends by testing for
 * its tag, and falls through if that is next. It then returns true.
 */
bool compile_exit(struct native *, struct path *, const struct path *likely);

#endif
