/* Reads the options that describe caches, as cli/argument.h does. */
#ifndef CLI_CACHE_OPTIONS_H
#define CLI_CACHE_OPTIONS_H

#include "analysis/cache/hierarchy.h"

/* The rows of --l1, --l2 and --llc, which fill an array of three strings. */
#define CACHE_OPTIONS(given)                                             \
	{"l1", "SIZE,WAYS,LINE",                                         \
	    "each thread's first level, such as 32K,8,64",               \
	    &(given)[CACHE_L1]},                                         \
	    {"l2", "SIZE,WAYS,LINE", "each thread's second level",       \
		&(given)[CACHE_L2]},                                     \
	{                                                                \
		"llc", "SIZE,WAYS,LINE", "the level that threads share", \
		    &(given)[CACHE_LLC]                                  \
	}

/* The levels that CACHE_OPTIONS() received, and this machine's for the rest. */
void argument_caches(
    const char *const given[CACHE_LEVELS], struct cache_geometry[CACHE_LEVELS]);

/* The words of --by, as a set of enum miss_key. */
unsigned argument_miss_keys(const char *text);

/* ENTRIES,WAYS,PAGE, as a cache whose lines are pages. */
struct cache_geometry argument_tlb(const char *text);

/* The argument of --line-size, or this machine's if that is NULL. */
uint64_t argument_line_size(const char *text);

#define LINE_SIZE_OPTION(value)                                            \
	{"line-size", "SIZE", "of a cache line (default: this machine's)", \
	    value}

#endif
