/*
 * A slice is divided into periods, and one event is drawn from each. The draw
 * depends only on the period's number, because where spans and parts end varies
 * with the thread that reads the slice.
 */
#include "analysis/sampler.h"

#include "base/fingerprint.h"
#include "state/extent.h"

void *
sampler_new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

/* The place in each period is random, so as not to keep in step with a loop. */
static inline uint64_t
position_drawn(uint64_t number, uint32_t period)
{
	return number * period +
	    ((fingerprint_number(0, number) >> 32) * period >> 32);
}

static inline bool
may_pick(const struct span *span, size_t index)
{
	const struct mt_event *event = &span->events[index];

	return is_access(event) & span->passes[event->site];
}

void
sampler_scan(void *part, const struct span *span, uint64_t *picks)
{
	const struct sampler *sampler = part;
	const struct mt_event *events = span->events;
	const uint64_t first = span->position, count = span->count;
	const uint64_t large = sampler->large;
	const uint32_t period = sampler->period;

	for (uint64_t n = first / period; n * period < first + count; n++) {
		uint64_t at = position_drawn(n, period) - first;

		if (at < count)
			picks[at / 64] |= (uint64_t)may_pick(span, at)
			    << at % 64;
	}
	if (large == 0)
		return;
#pragma clang loop unroll_count(4)
	for (size_t i = 0; i < count; i++)
		if (G_UNLIKELY(events[i].size >= large) && may_pick(span, i))
			pick_event(picks, i);
}
