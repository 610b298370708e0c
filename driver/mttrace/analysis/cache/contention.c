/*
 * A trace orders threads only roughly, and a busy machine may run them one
 * after another. Counting the times that a line changed hands would measure
 * the scheduler, so lines are ranked by how often they could have.
 */
#include "analysis/cache/contention.h"

/* Only the busiest are compared with all others, which bounds the work. */
#define MOST_RIVALS 256

static bool
are_interleaved(const struct party *a, const struct party *b)
{
	return a->first_span < a->last_span && b->first_span < b->last_span &&
	    a->first_span < b->last_span && b->first_span < a->last_span;
}

static bool
is_main_local(const struct party *party)
{
	return party->thread == 1 && party->object->kind == OBJECT_STACK;
}

/* Whether parties that took turns would contend if they ran together. */
static bool
could_meet(const struct party *a, const struct party *b)
{
	/* The first thread's loop counters lie beside what it hands out. */
	if (is_main_local(a) || is_main_local(b))
		return false;
	if (a->object->kind == OBJECT_GLOBAL ||
	    (a->serial != 0 && a->serial == b->serial))
		return true;
	/* Stacks and blocks that one thread is done with go to the next. */
	return a->object->kind == OBJECT_HEAP && (a->bytes & b->bytes) == 0;
}

static bool
are_rivals(const struct party *a, const struct party *b)
{
	uint64_t fewer = MIN(a->accesses, b->accesses);

	if (a->thread == b->thread || !(a->is_write || b->is_write))
		return false;
	if (are_interleaved(a, b))
		return fewer >= FEWEST_INTERLEAVED;
	return fewer >= FEWEST_IN_TURN && could_meet(a, b);
}

static int
compare_parties(const void *left, const void *right)
{
	const struct party *a = *(struct party *const *)left;
	const struct party *b = *(struct party *const *)right;

	return (a->accesses < b->accesses) - (a->accesses > b->accesses);
}

/* The accesses of a party's rivals that share in the contention's way. */
static uint64_t
opposition(const GPtrArray *parties, const struct party *party,
    struct contention *contention)
{
	uint64_t accesses = 0;

	for (unsigned n = 0; n < MIN(parties->len, MOST_RIVALS); n++) {
		const struct party *other = parties->pdata[n];

		if (((party->bytes & other->bytes) != 0) ==
			contention->is_true &&
		    are_rivals(party, other)) {
			accesses += other->accesses;
			contention->is_interleaved |=
			    are_interleaved(party, other);
		}
	}
	return accesses;
}

void
contention_judge(GPtrArray *parties, uint64_t address,
    contention_handler *handler, void *context)
{
	g_ptr_array_sort(parties, compare_parties);
	for (int is_true = 0; is_true <= 1; is_true++) {
		struct contention contention = {
		    .address = address, .is_true = is_true};
		g_autoptr(GPtrArray) involved = g_ptr_array_new();

		for (unsigned n = 0; n < parties->len; n++) {
			struct party *party = parties->pdata[n];
			uint64_t against =
			    opposition(parties, party, &contention);

			if (against > 0)
				g_ptr_array_add(involved, party);
			contention.accesses += MIN(party->passed, against);
		}
		contention.parties =
		    (const struct party *const *)involved->pdata;
		contention.party_count = involved->len;
		if (contention.accesses > 0)
			handler(&contention, context);
	}
}
