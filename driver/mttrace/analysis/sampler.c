#include "analysis/sampler.h"

#include "base/fingerprint.h"
#include "state/extent.h"

struct part {
	const struct sampler *sampler;
	uint64_t draws;
	uint64_t skip; /* How many events to pass over before the next. */
};

void *
sampler_new_part(const struct analysis *analysis)
{
	struct part *part = g_new0(struct part, 1);

	part->sampler = (const struct sampler *)analysis;
	sampler_merge(NULL, part);
	return part;
}

/* The gaps are random, so as not to keep in step with a loop. */
static uint64_t
next_gap(struct part *part)
{
	uint64_t period = part->sampler->period;

	return period == 1 ?
	    1 :
	    1 + fingerprint_number(0, part->draws++) % (2 * period - 1);
}

void
sampler_scan(void *data, const struct span *span, uint64_t *picks)
{
	struct part *part = data;
	const struct mt_event *events = span->events;
	uint64_t large = part->sampler->large, at = part->skip;

	for (; at < span->count; at += next_gap(part))
		if (is_access(&events[at]) && span->passes[events[at].site])
			pick_event(picks, at);
	part->skip = at - span->count;
	for (size_t i = 0; large != 0 && i < span->count; i++)
		if (G_UNLIKELY(events[i].size >= large) &&
		    is_access(&events[i]) && span->passes[events[i].site])
			pick_event(picks, i);
}

/* Which part scans a slice varies, so each slice must start alike. */
void
sampler_merge(struct analysis *analysis, void *data)
{
	struct part *part = data;

	(void)analysis;
	part->draws = 0;
	part->skip = part->sampler->period / 2;
}

void
sampler_end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_free(part);
}
