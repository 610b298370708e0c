/* Gives libmtpass the user's options, and the user its warnings. */
#ifndef MTCC_CONFIGURE_H
#define MTCC_CONFIGURE_H

#include "command/options.h"

/* If the pass refuses an option, this prints why and returns NULL. */
struct mtpass *pass_configure(const struct options *);

void pass_print_warnings(const struct mtpass *, const char *source);

#endif
