/* Shorthand for writing the table's rows. */
#ifndef LIBC_ROWS_H
#define LIBC_ROWS_H

#include <stddef.h>

#include "libc_table.h"

#define RESULT LIBC_RESULT

/* These take a pointer, a measure without its prefix, then a, b and unit. */
#define READS(n, ...) {false, n, LIBC_##__VA_ARGS__}
#define WRITES(n, ...) {true, n, LIBC_##__VA_ARGS__}

#define READS_STRING(n) READS(n, STRING, n)
#define READS_PATH(n) READS(n, PATH)
#define READS_ONE(n, type) READS(n, GIVEN, .unit = sizeof(type))
#define WRITES_ONE(n, type) WRITES(n, GIVEN, .unit = sizeof(type))
#define FILLS(n, type) WRITES(n, ON_SUCCESS, .unit = sizeof(type))

#endif
