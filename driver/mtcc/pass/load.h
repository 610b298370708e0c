/* Loads the pass, but only when an answer depends on it. */
#ifndef MTCC_LOAD_H
#define MTCC_LOAD_H

#include "pass/plugin.h"

/* Loads it only once. Exits if the pass refuses the options. */
const struct pass *pass_load(const struct options *);

bool pass_has_work(const struct options *);
bool pass_has_early_work(const struct options *);
bool pass_needs_variables(const struct options *);
bool pass_supports(const struct options *, const char *triple);

#endif
