/* Finds trace files. Errors end the process. */
#ifndef INPUT_TRACE_FILES_H
#define INPUT_TRACE_FILES_H

#include <glib.h>
#include <stdbool.h>

bool is_trace_name(const char *path);

/* The paths of the traces directly in a directory, sorted. */
GPtrArray *traces_in(const char *directory);

/* The newest trace here, which it names on stderr. The caller frees it. */
char *newest_trace(void);

#endif
