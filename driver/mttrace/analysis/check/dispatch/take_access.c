#include "analysis/check/dispatch/take_access.h"

#include "analysis/check/bad_accesses.h"
#include "analysis/check/members.h"
#include "analysis/check/unset_values.h"
#include "state/extent.h"

/* An access that killed the program went no further than this. */
#define MAX_FAULTED (UINT64_C(1) << 20)

#define MAX_SHORT 128 /* Up to here, states are read a word at a time. */

/* The states of an access's bytes, but for BYTE_LAST on its last byte. */
static inline unsigned
states_under(struct byte_states *states, uint64_t address, uint64_t size)
{
	if (size > MAX_SHORT ||
	    address % STATE_PAGE_SIZE + size > STATE_PAGE_SIZE)
		return byte_states_union(states, address, size - 1) |
		    (*byte_states_at(states, address + size - 1) & ~BYTE_LAST);
	const uint8_t *bytes = byte_states_at(states, address);
	uint64_t word = bytes[size - 1] & ~BYTE_LAST;

	if (size > 1)
		word |= states_merged(bytes, size - 1);
	word |= word >> 32;
	word |= word >> 16;
	return (uint8_t)(word | word >> 8);
}

static inline void
forget_locks(struct checker *checker, const struct mt_event *store,
    uint64_t size, unsigned states)
{
	if ((states & BYTE_LOCK) && !(store->flags & MT_ATOMIC) &&
	    !(checker->sites.facts[store->site].provenance & MT_PRIVATE))
		byte_states_change(
		    checker->states, store->address, size, ~BYTE_LOCK, 0);
}

static inline void
initialise(struct checker *checker, const struct mt_event *store, uint64_t size,
    unsigned states)
{
	checker->recent_stores[checker->store_count++ % RECENT_STORES] =
	    store->address;
	if (states & BYTE_UNSET)
		byte_states_initialise(checker->states, store->address, size);
	forget_locks(checker, store, size, states);
}

static void
apply_store(struct checker *checker, const struct mt_event *event,
    uint64_t size, unsigned states)
{
	struct stream_checks *stream = checker->stream;

	if (checker->sites.facts[event->site].role == ROLE_COPIES_TO &&
	    stream->is_copy_unset && stream->copy_source.size == event->size) {
		stream->is_copy_unset = false;
		forget_locks(checker, event, size, states);
		values_copy(checker, event, size);
		return;
	}
	initialise(checker, event, size, states);
	if (uses_unset_value(checker, event->site))
		values_store(checker, event);
}

static void
check_for_races(struct checker *checker, struct races *races,
    const struct mt_event *event, uint64_t size)
{
	if (races->thread != NULL && !(event->flags & MT_ATOMIC) &&
	    !(checker->sites.traits[event->site] & ACCESS_CANNOT_RACE))
		races_take_access(races, event, size);
}

void
take_access(
    struct checker *checker, struct races *races, const struct mt_event *event)
{
	const struct site_facts *facts = &checker->sites.facts[event->site];
	uint64_t size = MIN(event->size,
	    event->flags & MT_UNCERTAIN ? MAX_FAULTED : EXTENT_LIMIT);

	if (size == 0 || event->address + size < event->address)
		return;
	if (uses_unset_value(checker, event->site))
		values_before_access(checker, event);
	bool is_sound = access_obeys_bounds(checker, event);
	unsigned states = states_under(checker->states, event->address, size);

	if (is_sound && (states & (BYTE_FORBIDDEN | BYTE_LAST)))
		access_diagnose(checker, event, size);
	else if (is_sound && (event->flags & MT_FAULTED))
		access_diagnose_fault(checker, event);
	else if (is_sound && (facts->provenance & MT_OPEN_ENDED))
		members_check_range(checker, event);
	else if (is_sound &&
	    (checker->sites.traits[event->site] & ACCESS_MAKES_RUNS))
		members_check_run(checker, event);
	is_sound &= !(states & (BYTE_FORBIDDEN | BYTE_LAST));
	if (facts->role == ROLE_COPIES_FROM) {
		checker->stream->copy_source = *event;
		checker->stream->is_copy_unset = false;
	}
	if (event->kind == MT_STORE)
		apply_store(checker, event, size, states);
	else if (is_sound && (states & BYTE_UNSET))
		values_read_unset(checker, event, size);
	if (is_sound)
		check_for_races(checker, races, event, size);
}

void
take_bounded_access(
    struct checker *checker, struct races *races, const struct mt_event *event)
{
	unsigned states =
	    states_under(checker->states, event->address, event->size);
	bool is_store = event->kind == MT_STORE;

	if ((states &
		(BYTE_FORBIDDEN | BYTE_LAST | (is_store ? 0 : BYTE_UNSET))) ||
	    checker->stream->is_copy_unset) {
		take_access(checker, races, event);
		return;
	}
	if (is_store)
		initialise(checker, event, event->size, states);
	check_for_races(checker, races, event, event->size);
}
