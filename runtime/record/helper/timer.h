/*
 * Switches a standby program to its traced code after a time. Plain code never
 * calls the recorder, and a signal would be noticed, so a helper does it.
 */
#ifndef RECORD_TIMER_H
#define RECORD_TIMER_H

#include <stdbool.h>
#include <stdint.h>

/* Fails if there can be no helper. The recording must be locked. */
bool timer_set(uint64_t nanoseconds);

/* Whether it is set, and has yet to go off. */
bool timer_is_running(void);

/* Makes it go off now, and ends the helper. */
void timer_stop(void);

/* Makes it go off in the child of a fork, which has no helper. */
void timer_forget_parent(void);

#endif
