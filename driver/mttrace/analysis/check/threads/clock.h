/* Vector clocks. Each thread has a slot in them, and counts its own epochs. */
#ifndef ANALYSIS_CHECK_THREADS_CLOCK_H
#define ANALYSIS_CHECK_THREADS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* For each slot, the latest epoch that has happened. It starts as zeros. */
struct clock {
	uint32_t *epochs;
	uint32_t length;
};

void clock_grow(struct clock *, uint32_t length);
void clock_clear(struct clock *);

/* Gives `to` the later of the two epochs in each slot. */
void clock_join(struct clock *to, const struct clock *from);

static inline bool
clock_covers(const struct clock *clock, uint32_t slot, uint32_t epoch)
{
	return slot < clock->length && epoch <= clock->epochs[slot];
}

bool clock_covers_all(const struct clock *, const struct clock *other);

#endif
