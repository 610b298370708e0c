/*
 * A process that shares the program's memory, and compresses on another core.
 * It is not a thread, sends no SIGCHLD and is hidden from wait(), so the
 * program does not notice it. It has no files, and can do nothing but compute
 * and sleep. It leaves when idle, and may be killed at any moment with no loss.
 */
#ifndef RECORD_COMPRESSOR_H
#define RECORD_COMPRESSOR_H

#include <stdbool.h>

/* Notes how the process was confined when it started. */
void compressor_prepare(void);

/* Whether one may be started. Call these two on the slow path. */
bool compressor_is_possible(void);
void compressor_wake(void);

/* Ends and reaps it, so that its time counts as the process's. */
void compressor_stop(void);

void compressor_forget_parent(void);

#endif
