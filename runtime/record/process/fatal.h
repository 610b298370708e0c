/*
 * Signals that end the process. While the program leaves one at its default,
 * a handler of ours notes it in the trace, and then lets it take its course.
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

/* Before the program's own handler. Returns false if it must not be run now. */
bool fatal_screen(int number, const siginfo_t *, ucontext_t *interrupted);

/* After it: abort() goes on to end the process, unseen. */
void fatal_expect_abort(int number, const siginfo_t *);
void fatal_retract(void);

#endif
