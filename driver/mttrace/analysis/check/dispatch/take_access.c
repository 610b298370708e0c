#include "analysis/check/dispatch/take_access.h"

#include "analysis/check/bad_accesses.h"
#include "analysis/check/members.h"
#include "analysis/check/unset_values.h"
#include "state/extent.h"

/* An access that killed the program went no further than this. */
#define MAX_FAULTED (UINT64_C(1) << 20)

#define MAX_SHORT 128 /* Up to here, states are read a word at a time. */

#define LOOK_AHEAD 24 /* How many events early their data is fetched. */

/* The states that an access of up to a word's size cannot simply pass over. */
#define FIRST_BYTES(size) (UINT64_MAX >> (64 - 8 * (size)))
#define WATCHED(size)                                                   \
	((FIRST_BYTES(size) & EACH_BYTE(BYTE_FORBIDDEN | BYTE_UNSET)) | \
	    (FIRST_BYTES(size) >> 8 & EACH_BYTE(BYTE_LAST)))

/* The states of an access's bytes. Its own last byte may be an object's last.
 */
static unsigned
states_under(struct byte_states *states, uint64_t address, uint64_t size)
{
	if (size > MAX_SHORT ||
	    address % STATE_PAGE_SIZE + size > STATE_PAGE_SIZE)
		return byte_states_union(states, address, size - 1) |
		    (*byte_states_at(states, address + size - 1) & ~BYTE_LAST);
	const uint8_t *bytes = byte_states_at(states, address);
	uint64_t word = 0;

	for (; size > sizeof(word); size -= sizeof(word), bytes += sizeof(word))
		word |= state_word(bytes);
	word |=
	    state_word(bytes) << (64 - 8 * size) & ~((uint64_t)BYTE_LAST << 56);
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

static __attribute__((noinline)) void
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
	else if (is_sound && (facts->provenance & MT_OPEN_ENDED))
		members_check_range(checker, event);
	else if (is_sound && facts->makes_runs)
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
	if (races->thread != NULL && is_sound && !(event->flags & MT_ATOMIC) &&
	    !(checker->sites.masks[event->site] & MASK_RACE_FREE))
		races_take_access(races, event, size,
		    event->kind == MT_STORE ? ACCESS_WRITES : 0);
}

/* Whether an access whose masks met needs no more than an ordinary one. */
static inline __attribute__((always_inline)) bool
is_plainly_within_bounds(
    struct checker *checker, const struct mt_event *event, uint64_t met)
{
	struct site_facts *facts = &checker->sites.facts[event->site];

	if ((met & MASK_OF_VALUES) || !facts->has_only_bounds ||
	    (facts->makes_runs &&
		!store_run_goes_on(&facts->run, checker->frame->serial, event)))
		return false;
	if (facts->provenance & MT_BOUNDED)
		return bound_holds(&checker->stream->access, event);
	if (met != MASK_ALWAYS)
		return facts->base_slot != NO_SLOT &&
		    bound_holds(
			&checker->frame->bounds[facts->base_slot], event);
	return walk_takes_short_step(checker, facts, event->address);
}

/* Returns false, and changes nothing, unless one word of states settles it. */
static inline bool
take_access_quickly(struct byte_states *states, const struct mt_event *event)
{
	uint64_t address = event->address, size = event->size;

	if (G_UNLIKELY(size - 1 >= sizeof(uint64_t) ||
		address % STATE_PAGE_SIZE + size > STATE_PAGE_SIZE ||
		(event->flags & MT_UNCERTAIN)))
		return false;
	static const uint64_t watched[] = {WATCHED(1), WATCHED(2), WATCHED(3),
	    WATCHED(4), WATCHED(5), WATCHED(6), WATCHED(7), WATCHED(8)};
	uint8_t *bytes = byte_states_at(states, address);
	uint64_t word = state_word(bytes), found = word & watched[size - 1];

	if (G_LIKELY(found == 0))
		return true;
	if ((found & ~EACH_BYTE(BYTE_UNSET)) != 0 || event->kind == MT_LOAD)
		return false;
	word ^= found;
	memcpy(bytes, &word, sizeof(word));
	return true;
}

/* The event may be of any kind, since to ask would cost more than a useless
 * fetch. */
static inline void
prefetch_for(const struct checker *checker, const struct races *races,
    const struct mt_event *event)
{
	__builtin_prefetch(&checker->sites.masks[event->site]);
	byte_states_prefetch(checker->states, event->address);
	word_history_prefetch(races->words, event->address / RACE_WORD);
}

static inline __attribute__((always_inline)) const struct mt_event *
take_steps_of(struct checker *checker, struct races *races, unsigned kinds,
    const struct mt_event *event, const struct mt_event *end, bool has_threads)
{
	const uint64_t *masks = checker->sites.masks;
	const struct frame_checks *frame = checker->frame;
	struct byte_states *states = checker->states;

	for (; event != end && (kinds >> event->kind & 1); event++) {
		uint64_t mask = masks[event->site], met = mask & frame->mask;

		if (has_threads && end - event > LOOK_AHEAD)
			prefetch_for(checker, races, &event[LOOK_AHEAD]);
		if (!is_access(event)) {
			if (G_UNLIKELY(met != 0))
				values_take_edge(checker, event);
		} else if ((met != 0 &&
			       !is_plainly_within_bounds(
				   checker, event, met)) ||
		    !take_access_quickly(states, event)) {
			take_access_slowly(checker, races, event);
		} else if (has_threads && !(event->flags & MT_ATOMIC) &&
		    !(mask & MASK_RACE_FREE)) {
			races_take_plain(races, event);
		}
	}
	return event;
}

const struct mt_event *
take_steps(struct checker *checker, struct races *races, unsigned kinds,
    const struct mt_event *event, const struct mt_event *end)
{
	if (races->thread != NULL && !checker->frame->ignores_races)
		return take_steps_of(checker, races, kinds, event, end, true);
	return take_steps_of(checker, races, kinds, event, end, false);
}
