/*
 * Answers mttrace's requests for a window: see control.h. Except for
 * window_is_open() and window_is_due(), call these on the slow path, with the
 * recording locked.
 */
#ifndef RECORD_WINDOW_H
#define RECORD_WINDOW_H

#include <stdbool.h>

/* Whether there is a request to answer, or a window whose time is up. */
bool window_is_due(void);

bool window_is_open(void);

/* Closes the open window if its time is up, or if another is asked for. */
void window_close_if_due(void);

/* Makes a window the output, if one is asked for and `is_paused`. */
void window_open_if_asked(bool is_paused);

/* Tells mttrace the outcome of its request, once recording has resumed. */
void window_answer(void);

#endif
