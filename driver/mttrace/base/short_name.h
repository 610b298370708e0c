/*
 * Names for people. Those of C++ can run to thousands of characters: text has
 * them short, and CSV and JSON whole.
 */
#ifndef BASE_SHORT_NAME_H
#define BASE_SHORT_NAME_H

#include <glib.h>

#define WIDEST_NAME 56

/* Leaves out parts to come within `width`; --fn takes what is left. */
void name_function(GString *, const char *function, size_t width);

/* "f(int) const" as "f(7) const", and "f" as "f(7)". */
void name_call(GString *, const char *function, const char *arguments);

/* A block that inlining named after a symbol gets the function's own name. */
void name_block(GString *, const char *block);

#endif
