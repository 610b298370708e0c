/*
 * In a server, each thread touches each of many records a few times from many
 * sites. Following all those uses would take gigabytes, and none of them could
 * count as contention, so a pass that only counts them comes first.
 */
#include "analysis/cache/sharing/use_filter.h"

#include "state/extent.h"

/* Fewer suspects are followed sooner than their uses can be counted. */
#define MANY_SUSPECTS 1024

#define MAX_COUNTS (64 << 20)

/* The counts are atomic, so the analysis serves as every part. */
static void *
new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

static inline void
count_use(const struct use_filter *filter, const struct mt_batch *batch,
    const struct mt_event *access, uint64_t line)
{
	uint8_t *count, seen;

	if (!use_filter_has_line(filter, line))
		return;
	count = use_filter_count(filter, batch, access, line);
	seen = __atomic_load_n(count, __ATOMIC_RELAXED);
	while (seen < MIN_INTERLEAVED &&
	    !__atomic_compare_exchange_n(count, &seen, seen + 1, true,
		__ATOMIC_RELAXED, __ATOMIC_RELAXED))
		continue;
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	const struct use_filter *filter = part;

	(void)picks;
	for (size_t n = 0; n < span->count; n++) {
		const struct mt_event *event = &span->events[n];

		if (!is_access(event))
			continue;
		if (G_LIKELY(is_within_line(event, filter->shift))) {
			count_use(filter, span->batch, event,
			    event->address >> filter->shift);
			continue;
		}
		for (struct extent lines = extent_of(event, filter->shift);
		    lines.first <= lines.last; lines.first++)
			count_use(filter, span->batch, event, lines.first);
	}
}

static void
count_uses(struct use_filter *filter, struct session *session)
{
	static const struct analysis_methods methods = {
	    .scan = scan, .new_part = new_part};
	size_t size = COUNTS_FOR_A_LINE;

	while (
	    size < MIN(MAX_COUNTS, filter->suspect_count * COUNTS_FOR_A_LINE))
		size *= 2;
	filter->counts = g_malloc0(size);
	filter->count_mask = size - 1;
	filter->analysis =
	    (struct analysis){.methods = &methods, .events = MT_WANT_ACCESSES};
	analysis_run(session, &filter->analysis);
}

struct use_filter *
use_filter_new(struct session *session, const struct suspects *suspects)
{
	struct use_filter *filter = g_new0(struct use_filter, 1);

	filter->shift = suspects->shift;
	for (size_t i = 0; i < session->program->process_count; i++) {
		const GArray *lines = suspects->by_process[i];

		for (unsigned n = 0; lines != NULL && n < lines->len; n++) {
			uint64_t bit =
			    use_filter_bit(g_array_index(lines, uint64_t, n));

			filter->lines[bit / 64] |= UINT64_C(1) << bit % 64;
			filter->suspect_count++;
		}
	}
	if (filter->suspect_count >= MANY_SUSPECTS)
		count_uses(filter, session);
	return filter;
}

void
use_filter_free(struct use_filter *filter)
{
	g_free(filter->counts);
	g_free(filter);
}
