/* Chooses the process to debug, and the moment at which to begin. */
#ifndef DEBUG_OPENING_H
#define DEBUG_OPENING_H

#include "debug/engine/debugger.h"

/*
 * `process` may be NULL, for one that crashed or else the first that can be
 * debugged. It opens at the crash, or else at main(). Returns NULL on error.
 */
struct debugger *debugger_open(
    struct session *, const struct mt_process *, GError **);
void debugger_close(struct debugger *);

/* Goes to the first line of main(), if the trace has it. */
void debugger_go_to_main(struct debugger *);

#endif
