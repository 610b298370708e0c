/*
 * Most reuses are of recent items. The last few words of bits are therefore
 * left out of the tree and counted directly, in constant time.
 */
#include "analysis/cache/recency.h"

#include <glib.h>

enum { WORD = 64, UNSETTLED_WORDS = 4 };

static uint64_t
population(uint64_t bits)
{
	return __builtin_popcountll(bits);
}

/* The stamps in the words before `word`, which are all settled. */
static uint64_t
sum_before(const struct recency *recency, uint64_t word)
{
	uint64_t sum = 0;

	for (uint64_t n = word; n > 0; n &= n - 1)
		sum += recency->sums[n];
	return sum;
}

/* The tree grows a node at a time, so that a removal stops at its end. */
static void
settle_word(struct recency *recency)
{
	uint64_t node = recency->settled + 1;
	uint64_t sum = population(recency->bits[recency->settled++]);

	for (uint64_t n = node - 1; n > (node & (node - 1)); n &= n - 1)
		sum += recency->sums[n];
	recency->sums[node] = sum;
}

uint64_t
recency_add(struct recency *recency)
{
	uint64_t stamp = recency->next++;

	recency->bits[stamp / WORD] |= UINT64_C(1) << stamp % WORD;
	recency->count++;
	if (stamp / WORD >= recency->settled + UNSETTLED_WORDS)
		settle_word(recency);
	return stamp;
}

void
recency_dispose(struct recency *recency)
{
	g_free(recency->bits);
	g_free(recency->sums);
}

void
recency_reset(struct recency *recency, uint64_t count, uint64_t spare)
{
	uint64_t words = (count + spare) / WORD + 1;

	recency_dispose(recency);
	*recency = (struct recency){.next = 1,
	    .capacity = words * WORD,
	    .bits = g_new0(uint64_t, words),
	    .sums = g_new(uint64_t, words + 1)};
	while (recency->count < count)
		recency_add(recency);
}

uint64_t
recency_after(const struct recency *recency, uint64_t stamp)
{
	uint64_t word = stamp / WORD;

	if (word < recency->settled)
		return recency->count - sum_before(recency, word) -
		    population(
			recency->bits[word] << (WORD - 1 - stamp % WORD));

	uint64_t count = population(recency->bits[word] >> stamp % WORD) - 1;

	while (++word * WORD < recency->next)
		count += population(recency->bits[word]);
	return count;
}

void
recency_remove(struct recency *recency, uint64_t stamp)
{
	uint64_t word = stamp / WORD;

	recency->bits[word] &= ~(UINT64_C(1) << stamp % WORD);
	recency->count--;
	for (uint64_t n = word + 1; n <= recency->settled; n += n & -n)
		recency->sums[n]--;
}
