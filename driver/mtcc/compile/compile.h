#ifndef MTCC_COMPILE_H
#define MTCC_COMPILE_H

#include <stdbool.h>

#include "command/options.h"

/* Whether a compiler job makes code that the pass has work to do on. */
bool compile_is_traced(const struct options *, const GPtrArray *job);
void compile_warn_if_untraceable(const struct options *, const GPtrArray *job);

/*
 * Runs such a job with the pass inside it, and returns its status. Set
 * `from_source` if its input is source, or IR that mtcc has just made of that.
 */
int compile_traced(const struct options *, GPtrArray *job, bool from_source);

#endif
