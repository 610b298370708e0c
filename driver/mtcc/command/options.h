/* Separates mtcc's own options from the arguments that are clang's. */
#ifndef MTCC_OPTIONS_H
#define MTCC_OPTIONS_H

#include <stdbool.h>

#include <glib.h>

#include <mtpass.h>

/* What every compilation gets: a macro, and the place of <mtcc.h>. */
#define TRACING_MACRO "-D__MTCC__=1"
#define HEADER_DIRECTORY "mtcc/include"

#define PLUGIN_PATH "mtcc/plugin.so"

/*
 * The driver sets this variable when it gives clang the plug-in. The value says
 * whether to strip the debug information that only the pass has asked for.
 */
#define DRIVER_VARIABLE "MTCC_DRIVER_DEBUG_INFO"
#define DRIVER_STRIPS "strip"

struct rule_text {
	const char *origin;
	GString *text;
};

struct options {
	GPtrArray *clang;    /* The command that the user meant for clang. */
	GPtrArray *expanded; /* The same, with its response files read. */

	GPtrArray *trace_lists;
	GPtrArray *rule_texts; /* Of struct rule_text, in order. */
	GPtrArray *rule_files;
	GPtrArray *hook_files;
	int logging; /* enum mtpass_logging. */
	int explain, stands_by, static_runtime, print_libs;
};

/* Exits on a mistake, and after --mt-help or --mt-version. */
struct options *options_read(char **argv);

/* Whether any option tells the pass what to record or to hook. */
bool options_affect_pass(const struct options *);

#endif
