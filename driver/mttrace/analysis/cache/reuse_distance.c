#include "analysis/cache/reuse_distance.h"

#include <string.h>

#include "analysis/cache/recency.h"
#include "state/extent.h"
#include "state/shadow_lines.h"

enum {
	FEWEST_SPARE_STAMPS = 1 << 16,
	/* Renumbering visits each record, and is spread over this many touches.
	 */
	SPARE_STAMPS_PER_RECORD = 8
};

struct line {
	uint64_t stamp;	     /* 0 until it is touched. */
	uint64_t last_touch; /* Among those counted, from 1; or 0. */
};

struct reuse {
	unsigned shift;
	const struct mt_process *process;
	struct lines *lines;
	struct recency recency;

	struct reuse_totals totals;
	uint64_t *by_distance;
	uint64_t distance_capacity;

	/*
	 * A window has 2^window_shift touches, and pairs merge as the run goes
	 * on. That is exact if each line of a window is filed under the window
	 * that had it before: [window][1 + earlier window], or [window][0].
	 */
	unsigned window_shift;
	uint64_t arrivals[REUSE_WINDOWS][1 + REUSE_WINDOWS];
};

struct reuse *
reuse_new(uint64_t line_size)
{
	struct reuse *reuse = g_new0(struct reuse, 1);

	reuse->shift = __builtin_ctzll(line_size);
	return reuse;
}

void
reuse_free(struct reuse *reuse)
{
	g_clear_pointer(&reuse->lines, lines_free);
	recency_dispose(&reuse->recency);
	g_free(reuse->by_distance);
	g_free(reuse);
}

/* Closes the gaps between stamps, so that memory follows the footprint. */
static void
renumber(struct reuse *reuse)
{
	size_t records = lines_count(reuse->lines);
	uint64_t count = reuse->recency.count;

	for (size_t n = 0; n < records; n++) {
		struct line *line = lines_record(reuse->lines, n);

		if (line->stamp != 0)
			line->stamp =
			    count - recency_after(&reuse->recency, line->stamp);
	}
	recency_reset(&reuse->recency, count,
	    MAX(FEWEST_SPARE_STAMPS, records * SPARE_STAMPS_PER_RECORD));
}

static void
merge_windows(struct reuse *reuse)
{
	uint64_t merged[REUSE_WINDOWS][1 + REUSE_WINDOWS] = {0};

	for (size_t window = 0; window < REUSE_WINDOWS; window++) {
		merged[window / 2][0] += reuse->arrivals[window][0];
		for (size_t from = 0; from / 2 < window / 2; from++)
			merged[window / 2][1 + from / 2] +=
			    reuse->arrivals[window][1 + from];
	}
	memcpy(reuse->arrivals, merged, sizeof merged);
	reuse->window_shift++;
}

static inline void
count_touch(struct reuse *reuse, struct line *line)
{
	if (reuse->totals.touches >> reuse->window_shift == REUSE_WINDOWS)
		merge_windows(reuse);

	uint64_t window = reuse->totals.touches++ >> reuse->window_shift;
	uint64_t from = line->last_touch == 0 ?
	    0 :
	    1 + ((line->last_touch - 1) >> reuse->window_shift);

	if (from <= window)
		reuse->arrivals[window][from]++;
	line->last_touch = reuse->totals.touches;
}

static void
extend_distances(struct reuse *reuse, uint64_t limit)
{
	uint64_t old = reuse->totals.distance_limit;

	if (limit > reuse->distance_capacity) {
		reuse->distance_capacity = 2 * limit;
		reuse->by_distance =
		    g_renew(uint64_t, reuse->by_distance, 2 * limit);
	}
	memset(&reuse->by_distance[old], 0, (limit - old) * sizeof(uint64_t));
	reuse->totals.distance_limit = limit;
}

static inline void
touch(struct reuse *reuse, uint64_t number, bool is_counted)
{
	struct recency *recency = &reuse->recency;
	struct line *line = lines_find(reuse->lines, number);

	if (recency_is_full(recency))
		renumber(reuse);
	if (is_counted)
		count_touch(reuse, line);
	if (line->stamp == 0) {
		reuse->totals.cold += is_counted;
		line->stamp = recency_add(recency);
		return;
	}
	if (is_counted) {
		uint64_t distance = recency_after(recency, line->stamp);

		if (distance >= reuse->totals.distance_limit)
			extend_distances(reuse, distance + 1);
		reuse->by_distance[distance]++;
	}
	if (line->stamp + 1 != recency->next) {
		recency_remove(recency, line->stamp);
		line->stamp = recency_add(recency);
	}
}

void
reuse_add(struct reuse *reuse, const struct span *span)
{
	if (span->batch->process != reuse->process) {
		reuse->process = span->batch->process;
		g_clear_pointer(&reuse->lines, lines_free);
		reuse->lines = lines_new(sizeof(struct line));
		recency_reset(&reuse->recency, 0, FEWEST_SPARE_STAMPS);
	}
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event))
			continue;

		struct extent extent = extent_of(event, reuse->shift);

		for (uint64_t line = extent.first; line <= extent.last; line++)
			touch(reuse, line, span->passes[event->site]);
	}
}

struct reuse_totals
reuse_totals(const struct reuse *reuse)
{
	return reuse->totals;
}

uint64_t
reuse_count(const struct reuse *reuse, uint64_t least, uint64_t limit)
{
	uint64_t count = 0;

	for (uint64_t n = least; n < MIN(limit, reuse->totals.distance_limit);
	    n++)
		count += reuse->by_distance[n];
	return count;
}

uint64_t
reuse_footprint(const struct reuse *reuse)
{
	uint64_t lines = 0;

	for (size_t window = 0; window < REUSE_WINDOWS; window++)
		lines += reuse->arrivals[window][0];
	return lines << reuse->shift;
}

size_t
reuse_windows(
    const struct reuse *reuse, struct reuse_window windows[REUSE_WINDOWS])
{
	uint64_t length = UINT64_C(1) << reuse->window_shift;
	size_t count = 0;

	for (uint64_t start = 0; start < reuse->totals.touches;
	    start += length) {
		const uint64_t *arrivals = reuse->arrivals[count];
		struct reuse_window *window = &windows[count++];

		*window = (struct reuse_window){start,
		    MIN(length, reuse->totals.touches - start), 0, arrivals[0]};
		for (size_t from = 0; from < count; from++)
			window->lines += arrivals[from];
	}
	return count;
}
