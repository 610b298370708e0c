/* Checks one load or store. Most need only one word of their bytes' states. */
#ifndef ANALYSIS_CHECK_TAKE_ACCESS_H
#define ANALYSIS_CHECK_TAKE_ACCESS_H

#include "analysis/check/races.h"
#include "state/extent.h"

/* Does all that take_access() does, for any access. */
void take_access_slowly(
    struct checker *, struct races *, const struct mt_event *);

/* `mask` is that of its site. */
static inline void
take_access(struct checker *checker, struct races *races,
    const struct mt_event *event, uint64_t mask)
{
	uint64_t address = event->address, size = event->size;

	if (G_UNLIKELY((mask & checker->frame->mask) != 0 ||
		size - 1 >= sizeof(uint64_t) ||
		address % STATE_PAGE_SIZE + size > STATE_PAGE_SIZE ||
		(event->flags & MT_UNCERTAIN))) {
		take_access_slowly(checker, races, event);
		return;
	}
	uint8_t *bytes = byte_states_at(checker->states, address);
	uint64_t word = state_word(bytes),
		 covered = UINT64_MAX >> (64 - 8 * size);
	uint64_t unset = word & covered & EACH_BYTE(BYTE_UNSET);
	uint64_t faults = word &
	    ((covered & EACH_BYTE(BYTE_FORBIDDEN)) |
		(covered >> 8 & EACH_BYTE(BYTE_LAST)));

	if (G_UNLIKELY((faults | unset) != 0)) {
		if (faults != 0 || event->kind == MT_LOAD) {
			take_access_slowly(checker, races, event);
			return;
		}
		word ^= unset;
		memcpy(bytes, &word, sizeof(word));
	}
	if (races->thread != NULL && !(event->flags & MT_ATOMIC) &&
	    !checker->sites.facts[event->site].is_race_free)
		races_take_access(races, event, size,
		    event->kind == MT_STORE ? ACCESS_WRITES : 0);
}

#endif
