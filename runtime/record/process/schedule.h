/*
 * Decides when to record. A window that mttrace has opened is always recorded.
 * Otherwise nothing is while the program has paused, and under MTCC_SAMPLE only
 * the bursts are. Threads find that a change is due when they restart.
 */
#ifndef RECORD_SCHEDULE_H
#define RECORD_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Applies the settings, when the process is loaded. */
void schedule_start(void);

/* These note what the program wants. schedule_update() then applies it. */
void schedule_stand_by(void);
void schedule_set_paused(bool);

bool schedule_is_standby(void);

/* Whether to call schedule_update(), now that code has written more bytes. */
bool schedule_is_due(uint64_t bytes);

/* Call this and the next on the slow path, with the recording locked. */
void schedule_update(void);

/* Opens the process's trace. A standby program has none until it records. */
void schedule_open_trace(bool is_child);

#endif
