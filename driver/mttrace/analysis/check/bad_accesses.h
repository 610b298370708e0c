/* Overruns, and uses of freed memory. */
#ifndef ANALYSIS_CHECK_BAD_ACCESSES_H
#define ANALYSIS_CHECK_BAD_ACCESSES_H

#include "analysis/check/checker.h"

#define MAX_STRIDE 64 /* Of a walk that is followed. */

/*
 * Moves a site's walk on to an address, unless the step needs a closer look.
 * Returns whether it has.
 */
static inline bool
walk_takes_short_step(
    struct checker *checker, struct site_facts *facts, uint64_t address)
{
	uint64_t low = MIN(facts->walk_address, address);
	uint64_t distance = MAX(facts->walk_address, address) - low;

	if (facts->walk_frame == checker->frame->serial &&
	    distance - 1 < MAX_STRIDE &&
	    (low % STATE_PAGE_SIZE + distance > STATE_PAGE_SIZE ||
		(states_merged(byte_states_at(checker->states, low), distance) &
		    EACH_BYTE(BYTE_LAST))))
		return false;
	facts->walk_frame = checker->frame->serial;
	facts->walk_address = address;
	return true;
}

/*
 * Checks an access against the bounds of its pointer, and against its site's
 * previous access. Returns false if it is a fault.
 */
bool access_obeys_bounds(struct checker *, const struct mt_event *);

/* Explains an access to forbidden bytes, or one that goes past a last byte. */
void access_diagnose(struct checker *, const struct mt_event *, uint64_t size);

/* Explains the access at which the process died, if freed memory does. */
void access_diagnose_fault(struct checker *, const struct mt_event *);

#endif
