/* What some bytes must hold, going by the values of traced accesses. */
#ifndef ANALYSIS_HISTORY_KNOWN_BYTES_H
#define ANALYSIS_HISTORY_KNOWN_BYTES_H

#include <glib.h>
#include <string.h>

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
static inline struct address_range
range_of(const struct mt_event *event)
{
	uint64_t last = event->address + MAX(event->size, 1) - 1;

	return (struct address_range){
	    event->address, last < event->address ? UINT64_MAX : last};
}

/*
 * Whether a free or an allocation may be half of a resize. Format 1 has only
 * names, and a call through a pointer does not even have that.
 */
static inline bool
site_may_resize(const struct mt_site *site)
{
	if (site->family == MT_NO_FAMILY)
		return strstr(site->name, "realloc") != NULL;
	return (site->effects & MT_RESIZES) ||
	    ((site->effects & MT_INNER) && *site->name == '\0');
}

static inline bool
ranges_overlap(struct address_range a, struct address_range b)
{
	return a.first <= b.last && b.first <= a.last;
}

#endif
