/* Reads and compares C strings and std::strings. */
#ifndef DEBUG_STRING_VALUES_H
#define DEBUG_STRING_VALUES_H

#include "debug/expression/value.h"

/* Whether it is a std::string or a std::string_view. */
bool value_is_string_object(struct target *, const struct value *);

/*
 * Appends the text of a pointer, an array or a string object, up to its NUL and
 * at most `limit` bytes. It ends early at a byte that is not known. Returns the
 * certainty of the least certain byte.
 */
enum certainty string_read(
    struct target *, struct value, GString *, size_t limit);

/* These give an integer. Each returns false with an error. */
bool string_length(struct target *, struct value, struct value *, GError **);

/* It is -1, 0 or 1, as from strcmp(). */
bool string_order(
    struct target *, struct value, struct value, struct value *, GError **);

#endif
