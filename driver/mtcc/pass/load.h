/* Questions for the pass, which is loaded only when one needs it. */
#ifndef MTCC_LOAD_H
#define MTCC_LOAD_H

#include "pass/plugin.h"

/* The same one at each call. Exits if the pass refuses the options. */
const struct pass *pass_load(const struct options *);

bool pass_has_work(const struct options *);
bool pass_has_early_work(const struct options *);
bool pass_supports(const struct options *, const char *triple);

#endif
