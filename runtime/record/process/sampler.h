/*
 * Chooses the bursts that MTCC_SAMPLE records.
 *
 * Traced code writes the same bytes whether it is recorded or not, so they
 * measure the run exactly. Plain code writes none, so a standby program is
 * sampled by CPU time. Each gap is in proportion to the burst before it, times
 * a random factor, so that no period of the program's can match it.
 */
#ifndef RECORD_SAMPLER_H
#define RECORD_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Counts bytes that code has written, and says whether to call
 * sampler_advance().
 */
bool sampler_is_due(uint64_t bytes);

/* Begins or ends a burst, if that is due. The recording must be locked. */
void sampler_advance(bool is_standby);

/* Call this when recording has resumed. */
void sampler_note_resumed(void);

bool sampler_is_in_burst(void);

/* Whether the gap will end without traced code to measure it. */
bool sampler_has_timer(void);

/* Notes in the trace what share of the run it has so far. */
void sampler_note_share(void);

void sampler_forget_parent(void);

#endif
