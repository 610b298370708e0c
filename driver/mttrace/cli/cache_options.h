/* Reads the options that describe caches, as cli/argument.h does. */
#ifndef CLI_CACHE_OPTIONS_H
#define CLI_CACHE_OPTIONS_H

#include "analysis/cache/hierarchy.h"

/* SIZE,WAYS,LINE. */
struct cache_geometry argument_geometry(const char *option, const char *text);

/* The argument of --line-size, or this machine's if that is NULL. */
uint64_t argument_line_size(const char *text);

#define LINE_SIZE_OPTION(value)                                            \
	{"line-size", "SIZE", "of a cache line (default: this machine's)", \
	    value}

#endif
