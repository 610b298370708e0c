#include "analysis/check/dispatch/prefetch.h"

#define GRANULE_WORDS ((1 << GRANULE_SHIFT) / RACE_WORD)

static void
prefetch_range(const void *start, size_t size)
{
	for (size_t done = 0; done < size; done += CACHE_LINE)
		__builtin_prefetch((const char *)start + done);
}

/* The histories that have been fetched, each the first of its granule. */
struct fetched {
	size_t count;
	const struct word_history *granules[MAX_PACKED_EVENTS];
};

static inline void
prefetch_step(
    const struct races *races, const struct step *step, struct fetched *fetched)
{
	uint64_t end =
	    step->address + (step->kind <= MT_STORE ? step->size : 1);

	__builtin_prefetch(
	    byte_states_guess(races->checker->states, step->address));
	for (uint64_t granule = step->address >> GRANULE_SHIFT;
	    granule << GRANULE_SHIFT < end &&
	    fetched->count < MAX_PACKED_EVENTS;
	    granule++) {
		const struct word_history *history =
		    word_history_guess(races->words, granule * GRANULE_WORDS);

		__builtin_prefetch(history);
		fetched->granules[fetched->count++] = history;
	}
}

/* To fetch the history again, if it has no list, costs less than a branch. */
static inline void
prefetch_list(const struct word_history *history)
{
	const struct past_access *last = &history->accesses[1];
	const char *list = last->flags & ACCESS_LIST ?
	    (const char *)last->list :
	    (const char *)last;

	__builtin_prefetch(list);
	__builtin_prefetch((const void *)((uintptr_t)list + CACHE_LINE - 1));
}

void
prefetch_span(const struct races *races, const struct packed_span *span)
{
	const struct packed_span *next = span->next;
	struct fetched fetched;

	fetched.count = 0;
	for (size_t first = 0; first < span->step_count; first += 64)
		for (uint64_t bits = span->cold[first / 64]; bits != 0;
		    bits &= bits - 1)
			prefetch_step(races,
			    &span->steps[first + __builtin_ctzll(bits)],
			    &fetched);
	prefetch_range(span->whole.batch, span->whole_size);
	if (next != NULL)
		prefetch_range(
		    next->steps, next->step_count * sizeof(struct step));
	if (next != NULL && next->next != NULL)
		prefetch_range(next->next, sizeof(*next));
	for (size_t n = 0; n < fetched.count; n++)
		for (size_t word = 0; word < GRANULE_WORDS; word++)
			prefetch_list(&fetched.granules[n][word]);
}
