#include "analysis/check/dispatch/take_steps.h"

#include "analysis/check/bad_accesses.h"
#include "analysis/check/dispatch/prefetch.h"
#include "analysis/check/dispatch/take_access.h"
#include "analysis/check/dispatch/take_events.h"
#include "analysis/check/frames.h"
#include "analysis/check/members.h"
#include "analysis/check/unset_values.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The states that an access of up to a word's size cannot simply pass over. */
#define FIRST_BYTES(size) (UINT64_MAX >> (64 - 8 * (size)))
#define WATCHED(size)                                                   \
	((FIRST_BYTES(size) & EACH_BYTE(BYTE_FORBIDDEN | BYTE_UNSET)) | \
	    (FIRST_BYTES(size) >> 8 & EACH_BYTE(BYTE_LAST)))

/* What to test for an access within one word. */
struct word_test {
	uint64_t states;
	uint64_t uses[2]; /* For races_is_repeat(), by the kind of access. */
	uint64_t bytes;
};

#define BYTES(size, offset) (((1u << (size)) - 1) << (offset))
#define TEST(size, offset)                                     \
	{WATCHED(size) << 8 * (offset),                        \
	    {[MT_LOAD] = READ_TEST(BYTES(size, offset)),       \
		[MT_STORE] = WRITE_TEST(BYTES(size, offset))}, \
	    BYTES(size, offset)}
#define TESTS(size)                                                           \
	[size] = {TEST(size, 0), TEST(size, 1), TEST(size, 2), TEST(size, 3), \
	    TEST(size, 4), TEST(size, 5), TEST(size, 6), TEST(size, 7)}

/* By an access's size, and its offset in the word. */
static const struct word_test word_tests[][RACE_WORD] = {TESTS(1), TESTS(2),
    TESTS(3), TESTS(4), TESTS(5), TESTS(6), TESTS(7), TESTS(8)};

/* A place in a packed span, and copies of what each step needs. */
struct cursor {
	struct check *check;
	const struct packed_span *span;
	const struct step *step;
	const struct mt_event *event; /* The next whole one. */
	const uint16_t *traits;
	struct byte_states *states;
	struct races *races;
	unsigned frame_traits;
};

ALWAYS_INLINE const uint16_t *
index_of(const struct cursor *at)
{
	return &at->span->indexes[at->step - at->span->steps];
}

/* The event of a step, which lasts until the next is unpacked. */
ALWAYS_INLINE const struct mt_event *
unpack(struct checker *checker, const struct step *step, const uint16_t *index)
{
	struct mt_event *event = &checker->unpacked.event;

	event->address = step->address;
	event->size = step->size;
	event->site = step->site;
	event->kind = step->kind;
	checker->unpacked.index = index;
	return event;
}

/* If this is false, the access needs a closer look, but may be sound. */
ALWAYS_INLINE bool
plainly_obeys(struct checker *checker, const struct step *step, unsigned traits)
{
	const struct mt_event access = {
	    .address = step->address, .size = step->size};
	struct site_facts *facts = &checker->sites.facts[step->site];

	if ((traits & ACCESS_NEEDS_ALL_CHECKS) ||
	    ((traits & ACCESS_MAKES_RUNS) &&
		!store_run_goes_on(
		    &facts->run, checker->frame->serial, &access)))
		return false;
	if (traits & ACCESS_IS_BOUNDED)
		return bound_holds(
		    &checker->stream->bounds[MT_BOUND_OF_ACCESS], &access);
	if (traits & TRAITS_OF_SLOTS)
		return bound_holds(
		    &checker->frame->bounds[__builtin_ctz(traits)], &access);
	return !(traits & ACCESS_WALKS) ||
	    walk_takes_short_step(checker, facts, step->address);
}

/* Returns false, and changes nothing, unless the word's states settle it. */
ALWAYS_INLINE bool
take_states(
    struct byte_states *states, const struct step *step, uint64_t watched)
{
	uint8_t *bytes =
	    byte_states_at(states, step->address & -(uint64_t)RACE_WORD);
	uint64_t word = state_word(bytes), found = word & watched;

	if (G_LIKELY(found == 0))
		return true;
	if ((found & ~EACH_BYTE(BYTE_UNSET)) != 0 || step->kind == MT_LOAD)
		return false;
	word ^= found;
	memcpy(bytes, &word, sizeof(word));
	return true;
}

/* The next two return false if the frame has come to hold an unset value. */
ALWAYS_INLINE bool
take_by(void (*take)(struct checker *, struct races *, const struct mt_event *),
    const struct cursor *at)
{
	struct checker *checker = &at->check->checker;

	take(checker, at->races, unpack(checker, at->step, index_of(at)));
	return checker->frame->values == 0;
}

ALWAYS_INLINE bool
take_plain_access(const struct cursor *at, bool may_race)
{
	struct checker *checker = &at->check->checker;
	const struct step *step = at->step;
	const uint64_t address = step->address, offset = address % RACE_WORD,
		       size = step->size;
	const unsigned traits = at->traits[step->site],
		       met = traits & at->frame_traits;

	if (G_UNLIKELY(met != 0)) {
		if (!plainly_obeys(checker, step, met))
			return take_by(take_access, at);
		if ((met & ACCESS_COPIES) && checker->stream->is_copy_unset)
			return take_by(take_access, at);
	}
	if (G_UNLIKELY(offset + size > RACE_WORD))
		return take_by(take_bounded_access, at);
	const struct word_test *test = &word_tests[size][offset];

	if (G_UNLIKELY(!take_states(at->states, step, test->states)))
		return take_by(take_access, at);
	if (may_race && !(traits & ACCESS_CANNOT_RACE) &&
	    G_UNLIKELY(!races_is_repeat(
		at->races, address / RACE_WORD, test->uses[step->kind])))
		races_take_word(at->races, unpack(checker, step, index_of(at)),
		    address / RACE_WORD, test->bytes);
	return true;
}

/* Takes the commonest whole events. For any other it only returns false. */
ALWAYS_INLINE bool
take_ordinary(const struct cursor *at)
{
	struct checker *checker = &at->check->checker;
	const struct mt_event *event = at->event;
	const unsigned kind = at->step->kind,
		       traits = at->traits[at->step->site];

	if (kind == MT_BOUND && (traits & BOUND_IS_ORDINARY)) {
		checker->stream->bounds[event->code] =
		    (struct bound){event->address, event->size, event->site};
	} else if (kind == MT_ENTER && (traits & ENTRY_IS_ORDINARY) &&
	    checker->stream->depth != 0 && !at->check->watches_entries) {
		frame_push(checker, event);
		frame_begin(checker, event);
	} else if (kind == MT_LEAVE && checker->frame->is_ordinary &&
	    !(at->traits[checker->frame->caller] & CALL_WAS_UNTRACED)) {
		frame_end(checker, event);
		frame_pop(checker, event);
	} else if (kind == MT_EXTERNAL && (traits & CALL_IS_HARMLESS)) {
		checker->untraced_calls++;
	} else {
		return false;
	}
	return true;
}

/* Stops before any other event, or once the frame holds an unset value. */
ALWAYS_INLINE void
take_common_steps(struct cursor *at, bool may_race)
{
	const struct checker *checker = &at->check->checker;

	for (;;) {
		at->frame_traits = checker->frame->traits;
		for (; G_LIKELY(at->step->kind <= MT_STORE); at->step++)
			if (G_UNLIKELY(!take_plain_access(at, may_race))) {
				at->step++;
				return;
			}
		if (!take_ordinary(at))
			return;
		at->step++;
		at->event++;
		if (G_UNLIKELY(checker->frame->values != 0))
			return;
	}
}

/* Each version of the loop is a function, with all the registers to itself. */
#define DEFINE_LOOP(name, may_race)                                   \
	static __attribute__((noinline)) void name(struct cursor *at) \
	{                                                             \
		struct cursor copy = *at;                             \
                                                                      \
		take_common_steps(&copy, may_race);                   \
		at->step = copy.step;                                 \
		at->event = copy.event;                               \
	}

DEFINE_LOOP(take_with_races, true)
DEFINE_LOOP(take_without_races, false)

/* Takes the edges that came between the cursor's step and the one before. */
static void
take_edges(struct checker *checker, const struct cursor *at)
{
	const uint16_t *index = index_of(at);

	for (uint16_t i = at->step == at->span->steps ? 0 : index[-1] + 1;
	    i < *index; i++) {
		struct step edge = {.site = at->span->sites[i]};

		if (!uses_unset_value(checker, edge.site) ||
		    checker_site(checker, edge.site)->edge == NULL)
			continue;
		edge.kind = checker_site(checker, edge.site)->event_kind;
		values_take_edge(checker, unpack(checker, &edge, &i));
	}
}

/*
 * Takes all that it can without take_event(). While the frame holds an unset
 * value, that is only edges and accesses, and they get every check.
 */
static void
advance(struct cursor *at)
{
	struct checker *checker = &at->check->checker;

	at->states = checker->states;
	at->races = at->check->races;
	do {
		for (; checker->frame->values != 0; at->step++) {
			take_edges(checker, at);
			if (at->step->kind > MT_STORE)
				return;
			take_by(take_access, at);
		}
		if (at->races->thread != NULL &&
		    !checker->frame->ignores_races) {
			races_follow_epoch(at->races);
			take_with_races(at);
		} else {
			take_without_races(at);
		}
	} while (checker->frame->values != 0);
}

/* As take_event() wants it. */
static unsigned
next_kind(const struct cursor *at)
{
	const uint16_t *index = index_of(at);
	unsigned kind = at->step[1].kind;

	return (kind == MT_ALLOC || kind == MT_FREE || kind == STEP_END) &&
		index[1] == *index + 1 ?
	    kind :
	    MT_JUMP;
}

void
take_steps(struct check *check, const struct packed_span *span)
{
	struct cursor at = {.check = check,
	    .span = span,
	    .step = span->steps,
	    .event = span->whole.events,
	    .traits = check->checker.sites.traits};
	bool starts_with_allocation =
	    at.step->kind == MT_ALLOC && *span->indexes == 0;

	check->checker.unpacked.ids = span->ids;
	check->checker.unpacked.span_start = span->start;
	begin_span(
	    check, &span->whole, starts_with_allocation ? MT_ALLOC : MT_JUMP);
	prefetch_span(check->races, span);
	for (; !check->is_cut_short; at.step++, at.event++) {
		advance(&at);
		if (at.step->kind == STEP_END)
			break;
		take_event(check, at.event, next_kind(&at));
	}
	checker_catch_up(&check->checker);
}
