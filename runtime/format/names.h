/* How a user's glob matches a function or a file, in rules and in filters. */
#ifndef FORMAT_NAMES_H
#define FORMAT_NAMES_H

#include <stdbool.h>

/*
 * Matches the symbol, or the demangled name with or without its return type,
 * ABI tags and parameters.
 */
bool function_matches(const char *glob, const char *symbol, const char *name);

/* Matches the path or a tail of it. A relative `file` is in `directory`. */
bool file_matches(const char *glob, const char *directory, const char *file);

#endif
