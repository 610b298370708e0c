/*
 * The part of the driver that needs LLVM. Loading that library takes as long as
 * a small compilation, so this part is a plug-in that few commands open.
 */
#ifndef MTCC_PLUGIN_H
#define MTCC_PLUGIN_H

#include <stdbool.h>

#include "command/options.h"

enum pass_step {
	PASS_EARLY,	    /* Before optimisation. */
	PASS_MAIN,	    /* After it. */
	PASS_MAIN_AND_STRIP /* The debug information was for the pass alone. */
};

/* Where a function fails it prints why, naming `source`, and returns false. */
struct pass {
	bool (*configure)(const struct options *);
	bool (*has_work)(void);
	bool (*has_early_work)(void);
	bool (*needs_variables)(void);
	bool (*supports)(const char *triple);

	/* False if the IR parses but is not valid. May crash on bad bitcode. */
	bool (*accepts)(const char *source, const char *path);

	/* Instruments the IR in a file, and sends bitcode to a socket. */
	bool (*run)(
	    enum pass_step, const char *source, const char *path, int socket);

	char *(*explain)(void);
};

#define PASS_SYMBOL "mtcc_pass"
extern const struct pass mtcc_pass;

#endif
