#ifndef MTCC_CCACHE_H
#define MTCC_CCACHE_H

#include "command/options.h"

/* After a compiler job: if it preprocessed for ccache, adds to its output. */
void ccache_declare_options(const struct options *, const GPtrArray *job);

#endif
