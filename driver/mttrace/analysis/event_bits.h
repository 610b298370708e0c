/*
 * Selects a scanned span's events of some kinds, as bits of a word. A scan that
 * walks those bits has no branch on an event's kind, which no processor could
 * predict.
 */
#ifndef ANALYSIS_EVENT_BITS_H
#define ANALYSIS_EVENT_BITS_H

#include "input/session.h"

enum { WORD_EVENTS = 64 };

/* A scan by cache line is quicker in a copy that has this as a constant. */
enum { USUAL_SHIFT = 6 };

/*
 * Looks at WORD_EVENTS events from `first`, which must be a multiple of that.
 * The first gets the lowest bit. `kinds` is a set of MT_WANT().
 */
static inline __attribute__((always_inline)) uint64_t
event_bits(const struct span *span, size_t first, unsigned kinds)
{
	typedef int8_t bytes
	    __attribute__((vector_size(WORD_EVENTS), aligned(1)));
	typedef bool bits __attribute__((ext_vector_type(WORD_EVENTS)));
	bytes all = *(const bytes *)&span->kinds[first], found = {0};

	for (; kinds != 0; kinds &= kinds - 1)
		found |= all == (int8_t)__builtin_ctz(kinds);
	return __builtin_bit_cast(
	    uint64_t, __builtin_convertvector(found < 0, bits));
}

#endif
