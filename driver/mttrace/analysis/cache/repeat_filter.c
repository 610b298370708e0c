#include "analysis/cache/repeat_filter.h"

#include <string.h>

#include "analysis/event_bits.h"
#include "state/extent.h"

uint64_t
repeat_filter_mask(const struct cache_geometry *geometry)
{
	uint64_t sets = geometry->size / geometry->line / geometry->ways;

	return MIN(sets & -sets, REPEAT_FILTER_GROUPS) - 1;
}

void
repeat_filter_reset(
    struct repeat_filter *filter, const struct cache_geometry *geometry)
{
	filter->shift = __builtin_ctzll(geometry->line);
	filter->group_mask = repeat_filter_mask(geometry);
	/* No line has a number so great. */
	memset(filter->last_lines, 0xff,
	    (filter->group_mask + 1) * sizeof(*filter->last_lines));
}

/* Notes an access of several lines, and returns how many it has. */
static uint64_t
note_long_access(struct repeat_filter *filter, const struct mt_event *access)
{
	struct extent extent = extent_of(access, filter->shift);
	uint64_t line =
	    extent.last - MIN(extent.last - extent.first, filter->group_mask);

	for (; line <= extent.last; line++)
		filter->last_lines[line & filter->group_mask] = line;
	return extent.last - extent.first + 1;
}

static __attribute__((noinline)) void
note_unusual(struct repeat_filter *filter, const struct mt_event *event,
    const bool *passes, uint64_t *touches)
{
	uint64_t line = event->address >> filter->shift;

	if (event->kind == MT_PREFETCH)
		filter->last_lines[line & filter->group_mask] = line;
	else
		touches[event->site] +=
		    passes[event->site] * note_long_access(filter, event);
}

/* Returns whether an access or a prefetch may change the cache. */
static inline bool
note(struct repeat_filter *filter, const struct mt_event *event,
    const bool *passes, uint64_t *restrict touches)
{
	uint64_t line = event->address >> filter->shift;
	uint64_t *last = &filter->last_lines[line & filter->group_mask];
	bool is_new = *last != line;

	if (G_UNLIKELY(!is_access(event)) ||
	    G_UNLIKELY(!is_within_line(event, filter->shift))) {
		note_unusual(filter, event, passes, touches);
		return true;
	}
	*last = line;
	touches[event->site] += passes[event->site];
	return is_new;
}

/* Whether an access repeats is not branched on: it could not be predicted. */
void
repeat_filter_scan(struct repeat_filter *filter, const struct span *span,
    uint64_t *touches, uint64_t *picks)
{
	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		const struct mt_event *events = &span->events[first];
		uint64_t picked = 0;

		for (uint64_t bits = event_bits(
			 span, first, MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH));
		    bits != 0; bits &= bits - 1)
			picked |= bits & -bits &
			    -(uint64_t)note(filter,
				&events[__builtin_ctzll(bits)], span->passes,
				touches);
		*picks++ = picked;
	}
}
