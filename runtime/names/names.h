/* How a user's glob matches a function or a file, in rules and in filters. */
#ifndef NAMES_NAMES_H
#define NAMES_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Matches the symbol, or the demangled name with or without its return type,
 * ABI tags and parameters.
 */
bool function_matches(const char *glob, const char *symbol, const char *name);

/*
 * The name, less its ABI tags and as many of the other parts as it takes to
 * come within `width` bytes, if that can be done. The caller frees it; NULL if
 * there is no memory.
 */
char *function_shorten(const char *name, size_t width);

/* The parenthesis that opens a name's parameters, or else its end. */
const char *function_parameters(const char *name);

/* Matches the path or a tail of it. A relative `file` is in `directory`. */
bool file_matches(const char *glob, const char *directory, const char *file);

#endif
