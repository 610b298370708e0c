/*
 * An order of use. Each item holds a stamp, later ones greater, and the set
 * says in logarithmic time how many stamps are greater than a given one.
 */
#ifndef ANALYSIS_CACHE_RECENCY_H
#define ANALYSIS_CACHE_RECENCY_H

#include <stdbool.h>
#include <stdint.h>

struct recency {
	uint64_t next, capacity; /* Stamps run from 1 to below `capacity`. */
	uint64_t count;
	uint64_t *bits; /* One for each stamp that is held. */
	/* A Fenwick tree of the populations of the words before `settled`. */
	uint64_t *sums;
	uint64_t settled;
};

/* Holds the stamps from 1 to `count`, with room for `spare` more at least. */
void recency_reset(struct recency *, uint64_t count, uint64_t spare);
void recency_dispose(struct recency *);

/* A stamp greater than all others. `next` must be below `capacity`. */
uint64_t recency_add(struct recency *);

/* How many stamps are greater than one that is held. */
uint64_t recency_after(const struct recency *, uint64_t stamp);

void recency_remove(struct recency *, uint64_t stamp);

#endif
