/*
 * Errors that end a call of the library: no memory, or a file that cannot be
 * read. A damaged trace is not one of them. All memory hangs from the reader,
 * so nothing leaks when a call is abandoned.
 */
#ifndef READ_FAILURE_H
#define READ_FAILURE_H

#include <limits.h>
#include <stdbool.h>

#define FAILURE_SIZE (PATH_MAX + 256)

/* Calls `work`. If that calls fail(), fills `message` and returns false. */
bool attempt(void (*work)(void *), void *argument, char message[FAILURE_SIZE]);

_Noreturn void fail(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

#endif
