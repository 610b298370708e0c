/* What some bytes must hold, going by the values of traced accesses. */
#ifndef ANALYSIS_HISTORY_KNOWN_BYTES_H
#define ANALYSIS_HISTORY_KNOWN_BYTES_H

#include "base/address_range.h"
#include "mttrace.h"

/* Of a longer range, nothing is ever known. */
#define SHADOW_LIMIT (UINT64_C(1) << 28)

struct shadow {
	struct address_range range;
	uint16_t *cells; /* One more than each byte, or 0 if it is unknown. */
};

/* Starts afresh. A zeroed shadow is valid. */
void shadow_reset(struct shadow *, struct address_range);
void shadow_clear(struct shadow *);

/*
 * Applies an access or an allocation that overlaps the range. Returns true
 * for a load that read something other than what was known to be there.
 */
bool shadow_apply(
    struct shadow *, const struct mt_batch *, const struct mt_event *);

/* The bytes of an access or an allocation. */
struct address_range range_of(const struct mt_event *);

static inline bool
ranges_overlap(struct address_range a, struct address_range b)
{
	return a.first <= b.last && b.first <= a.last;
}

#endif
