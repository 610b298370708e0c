#include "analysis/check/take_access.h"

#include "analysis/check/bad_accesses.h"
#include "analysis/check/unset_values.h"

/* An access that killed the program went no further than this. */
#define MAX_FAULTED (UINT64_C(1) << 20)

/* The states of an access's bytes. Its own last byte may be an object's last.
 */
static unsigned
states_under(struct byte_states *states, uint64_t address, uint64_t size)
{
	if (size > sizeof(uint64_t) ||
	    address % STATE_PAGE_SIZE + size > STATE_PAGE_SIZE)
		return byte_states_union(states, address, size - 1) |
		    (*byte_states_at(states, address + size - 1) & ~BYTE_LAST);
	uint64_t word = state_word(byte_states_at(states, address))
		<< (64 - 8 * size) &
	    ~((uint64_t)BYTE_LAST << 56);

	word |= word >> 32;
	word |= word >> 16;
	return (uint8_t)(word | word >> 8);
}

static void
apply_store(struct checker *checker, const struct mt_event *event,
    uint64_t size, unsigned states)
{
	struct stream_checks *stream = checker->stream;

	if (checker->sites.facts[event->site].role == ROLE_COPIES_TO &&
	    stream->is_copy_unset && stream->copy_source.size == event->size) {
		stream->is_copy_unset = false;
		values_copy(checker, event, size);
		return;
	}
	checker->recent_stores[checker->store_count++ % RECENT_STORES] =
	    event->address;
	if (states & BYTE_UNSET)
		byte_states_change(
		    checker->states, event->address, size, ~BYTE_UNSET, 0);
	if (checker->frame->mask & checker->sites.masks[event->site] &
	    MASK_OF_VALUES)
		values_store(checker, event);
}

void
take_access_slowly(
    struct checker *checker, struct races *races, const struct mt_event *event)
{
	const struct site_facts *facts = &checker->sites.facts[event->site];
	uint64_t size = MIN(event->size,
	    event->flags & MT_UNCERTAIN ? MAX_FAULTED : EXTENT_LIMIT);

	if (size == 0 || event->address + size < event->address)
		return;
	if (checker->frame->mask & checker->sites.masks[event->site] &
	    MASK_OF_VALUES)
		values_before_access(checker, event);
	bool is_sound = access_obeys_bounds(checker, event);
	unsigned states = states_under(checker->states, event->address, size);

	if (is_sound && (states & (BYTE_FORBIDDEN | BYTE_LAST)))
		access_diagnose(checker, event, size);
	else if (is_sound && (event->flags & MT_FAULTED))
		access_diagnose_fault(checker, event);
	is_sound &= !(states & (BYTE_FORBIDDEN | BYTE_LAST));
	if (facts->role == ROLE_COPIES_FROM) {
		checker->stream->copy_source = *event;
		checker->stream->is_copy_unset = false;
	}
	if (event->kind == MT_STORE)
		apply_store(checker, event, size, states);
	else if (is_sound && (states & BYTE_UNSET))
		values_read_unset(checker, event, size);
	if (races->thread != NULL && is_sound && !(event->flags & MT_ATOMIC) &&
	    !facts->is_race_free)
		races_take_access(races, event, size,
		    event->kind == MT_STORE ? ACCESS_WRITES : 0);
}
