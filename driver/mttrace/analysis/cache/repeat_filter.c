#include "analysis/cache/repeat_filter.h"

#include <string.h>

#include "state/extent.h"

enum { USUAL_SHIFT = 6, WORD = 64 };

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

/* Whether an access repeats is not branched on: it could not be predicted. */
static inline __attribute__((always_inline)) void
scan(struct repeat_filter *filter, unsigned shift, const struct span *span,
    uint64_t *restrict touches, uint64_t *restrict picks)
{
	const uint64_t group_mask = filter->group_mask;
	const bool *passes = span->passes;

	for (size_t first = 0; first < span->count; first += WORD) {
		size_t count = MIN(span->count - first, WORD);
		const struct mt_event *event = &span->events[first];
		uint64_t bits = 0;

		for (const struct mt_event *end = event + count; event != end;
		    event++) {
			uint64_t line = event->address >> shift;
			uint64_t *last = &filter->last_lines[line & group_mask];

			bits *= 2;
			if (!is_access(event) && event->kind != MT_PREFETCH)
				continue;
			if (G_LIKELY(is_access(event)) &&
			    G_LIKELY(is_within_line(event, shift))) {
				bits += *last != line;
				*last = line;
				touches[event->site] += passes[event->site];
			} else {
				bits++;
				note_unusual(filter, event, passes, touches);
			}
		}
		*picks++ = __builtin_bitreverse64(bits) >> (WORD - count);
	}
}

void
repeat_filter_scan(struct repeat_filter *filter, const struct span *span,
    uint64_t *touches, uint64_t *picks)
{
	if (filter->shift == USUAL_SHIFT)
		scan(filter, USUAL_SHIFT, span, touches, picks);
	else
		scan(filter, filter->shift, span, touches, picks);
}
