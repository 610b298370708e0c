#ifndef MTCC_CCACHE_H
#define MTCC_CCACHE_H

#include "command/options.h"

/* If a finished job preprocessed for ccache, adds a digest to its output. */
void ccache_declare_options(const struct options *, const GPtrArray *job);

#endif
