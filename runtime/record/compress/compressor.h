/*
 * A process that shares the program's memory, and does jobs on another core. It
 * is not a thread, sends no SIGCHLD and is hidden from wait(), so the program
 * does not meet it. It has no files, and can do nothing but compute and sleep.
 * It leaves when idle, and may be killed at any moment with no loss.
 */
#ifndef RECORD_ASSISTANT_H
#define RECORD_ASSISTANT_H

#include <stdbool.h>

/* Notes how the process started. */
void assistant_prepare(void);

/* Whether there can be one. Call these two in the shelter. */
bool assistant_is_possible(void);
void assistant_wake(void);

/* Ends and reaps it, so that its time counts as the process's. */
void assistant_dismiss(void);

void assistant_forget_parent(void);

#endif
