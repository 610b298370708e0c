#include "model/sieve.h"

#include <glib.h>
#include <string.h>

#include "model/extent.h"

void
sieve_reset(struct sieve *sieve, const struct level *level)
{
	uint64_t classes = MIN(level->sets & -level->sets, SIEVE_CLASSES);

	sieve->shift = level->shift;
	sieve->class_mask = classes - 1;
	memset(sieve->last_ends, 0, classes * sizeof(*sieve->last_ends));
}

/* Has no branch, since no branch would be predicted. */
static inline struct touch *
keep_if_new(struct touch *next, uint64_t *last_end, uint64_t line_end,
    uint64_t address, uint32_t event)
{
	bool is_new = *last_end != line_end;

	*last_end = line_end;
	next->address = address;
	next->event = event;
	return next + is_new;
}

size_t
sieve_run(struct sieve *sieve, size_t first, size_t end, struct touch *kept,
    size_t *count)
{
	const unsigned shift = sieve->shift;
	const uint64_t class_mask = sieve->class_mask;
	const uint64_t offset_mask = (UINT64_C(1) << shift) - 1;
	const struct mt_event *event = &sieve->events[first];
	uint64_t *touched = sieve->touched, *last_ends = sieve->last_ends;
	struct touch *next = kept;
	size_t i;

	for (i = first; i < end; i++, event++) {
		uint64_t address = event->address;
		uint64_t line_end = address | offset_mask;

		if (G_UNLIKELY(!is_access(event)))
			continue;
		if (G_UNLIKELY(event->size - 1 > line_end - address)) {
			if (event->size - 2 - (line_end - address) >
				offset_mask ||
			    line_end == UINT64_MAX)
				break;
			next = keep_if_new(next,
			    &last_ends[address >> shift & class_mask], line_end,
			    address, i);
			touched[event->site]++;
			address = line_end + 1;
			line_end = address | offset_mask;
		}
		next =
		    keep_if_new(next, &last_ends[address >> shift & class_mask],
			line_end, address, i);
		touched[event->site]++;
	}
	*count = next - kept;
	return i;
}
