/* Runs a stream through machine code, and brings its frames up to date. */
#ifndef READ_COMPILED_H
#define READ_COMPILED_H

#include "replay/stream.h"

/* Whether a path has machine code that can run here. It compiles a hot one. */
bool stream_can_run_compiled(struct stream *, struct path *);

/*
 * Runs from the steps of that path, whose group is next. Returns the path whose
 * exit the top frame has still to take, or NULL.
 */
struct path *stream_run_compiled(struct stream *, const struct path *);

#endif
