/*
 * Signals that end the process. While the program leaves one at its default,
 * a handler of ours notes it in the trace, and then raises it again.
 */
#ifndef RECORD_FATAL_H
#define RECORD_FATAL_H

#include <signal.h>
#include <stdbool.h>

/* Installs that handler wherever it is due, if there is a trace. */
void fatal_watch(void);

/* Whether the handler should stand in for the signal's default action. */
bool fatal_is_watched(int number);
void fatal_handle(int number, siginfo_t *, void *context);

/*
 * Call this before the program's own handler. It returns false if that handler
 * must not be run now.
 */
bool fatal_before_handler(
    int number, const siginfo_t *, ucontext_t *interrupted);

/*
 * Call this after the program's handler. abort() would now end the process with
 * no handler, so its signal is noted in advance, and retracted if the program
 * runs on.
 */
void fatal_after_handler(int number, const siginfo_t *);
void fatal_retract(void);

#endif
