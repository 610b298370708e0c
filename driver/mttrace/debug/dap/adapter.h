/* The front end that serves an editor, by the Debug Adapter Protocol. */
#ifndef DEBUG_ADAPTER_H
#define DEBUG_ADAPTER_H

#include <stdio.h>

#include "input/request.h"

/*
 * Answers requests until the editor disconnects or the input ends. The command
 * line's request gives the trace for a `launch` that names none.
 */
void adapter_serve(const struct request *, FILE *input, FILE *output);

/*
 * The same on standard input and output, which a launched program cannot use.
 */
void adapter_serve_standard(const struct request *);

#endif
