/* Runs the program's signal handlers, each with a stream of its own. */
#ifndef RECORD_HANDLER_H
#define RECORD_HANDLER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef void signal_handler(int, siginfo_t *, void *);

void handler_run(signal_handler *, int number, siginfo_t *, void *context);

/* Whether a jump to a frame of this epoch is a jump out of a handler. */
bool handler_was_left(uint64_t epoch);

/* Goes back to that frame's stream. Call it in the shelter. */
void handler_leave(uint8_t *cursor, uint64_t epoch);

#endif
