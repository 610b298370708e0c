/* An error in the debugger ends one command or request, and nothing more. */
#ifndef DEBUG_ERROR_H
#define DEBUG_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Keeps the first error that is reported. The message is for the user. */
__attribute__((format(printf, 2, 3))) void debug_set_error(
    GError **, const char *format, ...);

/* Sets the error, and is false. */
#define debug_fail(...) debug_false((debug_set_error(__VA_ARGS__), false))

/* A call, unlike a bare constant, may go unused without a warning. */
static inline bool
debug_false(bool value)
{
	return value;
}

#endif
