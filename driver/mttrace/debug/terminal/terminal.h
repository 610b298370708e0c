/* The front end that reads commands from a terminal, or from a script. */
#ifndef DEBUG_TERMINAL_H
#define DEBUG_TERMINAL_H

#include "debug/engine/debugger.h"

/* Takes the debugger, and returns at `quit` or at the end of the input. */
void terminal_run(struct debugger *);

#endif
