/*
 * In a program with timed code, the recorder logs when its own slow work began
 * and ended, by the wall clock and by the thread's CPU time. A profile can then
 * leave that work out, and can tell how long the thread was waiting.
 */
#ifndef RECORD_CLOCKS_H
#define RECORD_CLOCKS_H

#include "log/stream.h"

/* Turns them on for good, if the function is timed. */
void clocks_note_function(const struct abi_function *);
bool clocks_are_on(void);

struct log_reading clocks_read(void);

/* Logs work that began at `begin` and ends now. Returns the log's new end. */
uint8_t *clocks_log(uint8_t *at, struct log_reading begin);

/* Logs a last reading, if they are on. Call it on the slow path. */
void clocks_log_last(struct stream *, uint8_t *cursor);

#endif
