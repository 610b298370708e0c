/*
 * Compiles the passing over of restarts that only give the time, which a
 * process with threads logs every few kilobytes. One in the stream's current
 * epoch follows no jump and no gap, so its live values are already in the
 * slots.
 */
#ifndef READ_NATIVE_RESTARTS_H
#define READ_NATIVE_RESTARTS_H

#include "native/output.h"

/* Makes the routines. Those for timestamps must have been made. */
void restarts_prepare(struct native *);

/*
 * Each compiles code that goes to `then` after passing over such a restart, and
 * that otherwise falls through. It is at a route, or at any function's entry.
 */
void restart_compile(
    struct native *, struct section *, const struct route *, label then);
void restart_compile_entry(struct native *, struct section *, label then);

#endif
