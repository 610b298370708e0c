/*
 * Decides when to record. A window that mttrace has opened is always recorded.
 * Otherwise nothing is while the program has paused, and under MTCC_SAMPLE only
 * the bursts are. Threads find that a change is due when they restart.
 */
#ifndef RECORD_STEERING_H
#define RECORD_STEERING_H

#include <stdbool.h>
#include <stdint.h>

/* Applies the settings, when the process is loaded. */
void steering_start(void);

/* These note what the program wants. steering_update() then applies it. */
void steering_stand_by(void);
void steering_set_paused(bool);

/* Whether to call steering_update(), now that code has written more bytes. */
bool steering_is_due(uint64_t bytes);

/* Call the rest on the slow path, with the recording locked. */
void steering_update(void);

/* Opens the process's trace. A standby program has none until it records. */
void steering_open_trace(bool is_forked);

#endif
