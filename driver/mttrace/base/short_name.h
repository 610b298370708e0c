/*
 * Shortens names for people to read, since a C++ name can run to thousands of
 * characters. CSV and JSON keep whole names.
 */
#ifndef BASE_SHORT_NAME_H
#define BASE_SHORT_NAME_H

#include <glib.h>

#define MAX_NAME_WIDTH 56

/* Leaves out parts until the name fits `width`. --fn accepts the result. */
void name_function(GString *, const char *function, size_t width);

/* Writes "f(int) const" as "f(7) const", and "f" as "f(7)". */
void name_call(GString *, const char *function, const char *arguments);

/* Writes a block's name, with any mangled symbol in it demangled. */
void name_block(GString *, const char *block);

/* Writes the symbol that a call names, demangled and shortened. */
void text_callee(GString *, const char *symbol);

#endif
