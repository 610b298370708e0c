/* Writes characters and strings in C's notation, as gdb does. */
#ifndef DEBUG_QUOTING_H
#define DEBUG_QUOTING_H

#include "debug/expression/value.h"

/* More than so many equal elements in a row are written once, with a count. */
#define REPEATS_MAX 10

/* Writes 'a' with its quotes. */
void string_write_character(GString *, uint8_t);

enum string_end {
	STRING_TO_NUL,
	STRING_COUNTED,
	STRING_ARRAY /* Counted, but a last NUL is left out. */
};

/* `first` is the first character. No more than about `limit` are written. */
void string_write(GString *, struct target *, const struct value *first,
    uint64_t count, enum string_end, size_t limit);

#endif
