/*
 * Overruns of an array into the next member of its structure. The pass gives
 * bounds where it can see the member; elsewhere the object's type decides.
 */
#ifndef ANALYSIS_CHECK_MEMBERS_H
#define ANALYSIS_CHECK_MEMBERS_H

#include "analysis/check/checker.h"

/* Whether an access outside a member's bound is a fault. */
bool leaves_member(
    const struct checker *, const struct mt_event *, const struct bound *);

/* Checks an MT_OPEN_ENDED store against the members of what it is in. */
void members_check_range(struct checker *, const struct mt_event *);

/* Moves a run on to a store. Returns false if members_check_run() must. */
static inline bool
store_run_goes_on(
    struct store_run *run, uint64_t frame, const struct mt_event *store)
{
	if (run->frame != frame ||
	    (store->address != run->last &&
		store->address != run->last + store->size))
		*run = (struct store_run){.frame = frame};
	else if (store->address != run->last &&
	    store->address + store->size > run->limit)
		return false;
	run->last = store->address;
	return true;
}

void members_check_run(struct checker *, const struct mt_event *);

#endif
