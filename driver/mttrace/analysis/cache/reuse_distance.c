/*
 * Scans find the distances within short blocks of the run (short_reuse.h). The
 * blocks are merged here in order, against the order of use of all the lines
 * that the process has touched. Only a block's distinct lines need that.
 */
#include "analysis/cache/reuse_distance.h"

#include <string.h>

#include "analysis/cache/recency.h"
#include "analysis/cache/short_reuse.h"
#include "state/maps/shadow_memory.h"

#define MIN_SPARE_STAMPS (1 << 16)

/* Renumbering visits every record, so it must not happen too often. */
#define SPARE_STAMPS_PER_RECORD 8

#define PAGE_SHIFT 5

struct line {
	uint64_t stamp;	  /* 0 until it is touched. */
	uint64_t seen_at; /* 1 + a counted touch in its last window, or 0. */
};

struct reuse {
	struct analysis analysis;
	unsigned shift, period;
	uint64_t unfollowed; /* The touches of lines outside the sample. */
	struct shadow_memory *lines;
	struct recency recency;
	struct line *by_slot[BLOCK_SLOTS]; /* For the block being merged. */

	struct reuse_totals totals;
	GArray *by_distance;

	/*
	 * A window has 2^window_shift touches, and pairs merge as the run goes
	 * on. That is exact if each line of a window is filed under the window
	 * that had it before: [window][1 + earlier window], or [window][0].
	 */
	unsigned window_shift;
	uint64_t arrivals[REUSE_WINDOWS][1 + REUSE_WINDOWS];
};

/* Closes the gaps between stamps, so that memory follows the footprint. */
static void
renumber(struct reuse *reuse)
{
	size_t records = shadow_count(reuse->lines);
	uint64_t count = reuse->recency.count, number;

	for (size_t n = 0; n < records; n++) {
		struct line *line = shadow_nth(reuse->lines, n, &number);

		if (line->stamp != 0)
			line->stamp =
			    count - recency_after(&reuse->recency, line->stamp);
	}
	recency_reset(&reuse->recency, count,
	    MAX(MIN_SPARE_STAMPS, records * SPARE_STAMPS_PER_RECORD));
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

/* Adds a line to the working set of the window that holds the next touch. */
static inline void
count_arrival(struct reuse *reuse, struct line *line)
{
	if (reuse->totals.touches >> reuse->window_shift == REUSE_WINDOWS)
		merge_windows(reuse);

	uint64_t window = reuse->totals.touches >> reuse->window_shift;
	uint64_t from = line->seen_at == 0 ?
	    0 :
	    1 + ((line->seen_at - 1) >> reuse->window_shift);

	reuse->arrivals[window][from] += from <= window;
	line->seen_at = reuse->totals.touches + 1;
}

/* If one window has the whole block, the order of its touches is no matter. */
static void
count_working_set(struct reuse *reuse, const struct reuse_block *block)
{
	uint64_t first = reuse->totals.touches;
	uint64_t last = first + block->counted_count - 1;

	if (block->counted_count == block->touch_count &&
	    first >> reuse->window_shift == last >> reuse->window_shift) {
		for (size_t n = 0; n < block->line_count; n++)
			count_arrival(
			    reuse, reuse->by_slot[block->lines[n].slot]);
		reuse->totals.touches += block->counted_count;
		return;
	}
	for (size_t n = 0; n < block->counted_count; n++) {
		count_arrival(reuse, reuse->by_slot[block->counted[n]]);
		reuse->totals.touches++;
	}
}

static void
count_distance(struct reuse *reuse, uint64_t distance, uint64_t count)
{
	if (distance >= reuse->totals.distance_limit) {
		reuse->totals.distance_limit = distance + 1;
		g_array_set_size(reuse->by_distance, distance + 1);
	}
	g_array_index(reuse->by_distance, uint64_t, distance) += count;
}

/*
 * The distance of a block's nth first touch counts the n lines that the block
 * touched before it, and the other lines that earlier blocks used after they
 * last used this one.
 */
static void
settle_block(void *context, const struct reuse_block *block)
{
	struct reuse *reuse = context;
	struct recency *recency = &reuse->recency;
	uint64_t newest = 0;

	if (recency->capacity - recency->next < block->line_count)
		renumber(reuse);
	for (size_t n = 0; n < block->line_count; n++)
		__builtin_prefetch(
		    reuse->by_slot[block->lines[n].slot] =
			shadow_at(reuse->lines, block->lines[n].line));
	for (size_t n = 0; n < block->line_count; n++) {
		const struct block_line *first = &block->lines[n];
		uint64_t stamp = reuse->by_slot[first->slot]->stamp;

		if (stamp == 0) {
			reuse->totals.cold += first->is_counted;
			continue;
		}
		if (first->is_counted)
			count_distance(
			    reuse, n + recency_after(recency, stamp), 1);
		recency_remove(recency, stamp);
	}
	for (size_t n = 0; n < block->line_count; n++)
		newest = recency_add(recency);
	for (size_t n = 0; n < block->line_count; n++)
		reuse->by_slot[block->lines[n].slot]->stamp =
		    newest - block->lines[n].newer;
	count_working_set(reuse, block);
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct reuse *reuse = (struct reuse *)analysis;

	(void)process;
	g_clear_pointer(&reuse->lines, shadow_free);
	reuse->lines = shadow_new(sizeof(struct line), PAGE_SHIFT);
	recency_reset(&reuse->recency, 0, MIN_SPARE_STAMPS);
}

static void *
new_part(const struct analysis *analysis)
{
	const struct reuse *reuse = (const struct reuse *)analysis;

	return short_reuse_new(reuse->shift, reuse->period);
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	(void)picks;
	short_reuse_scan(part, span);
}

static void
merge(struct analysis *analysis, void *part)
{
	short_reuse_flush(part, settle_block, analysis);
}

static void
end_part(struct analysis *analysis, void *part)
{
	struct reuse *reuse = (struct reuse *)analysis;
	const uint64_t *counts = short_reuse_counts(part);

	for (size_t n = 0; n < BLOCK_LINES; n++)
		if (counts[n] != 0)
			count_distance(reuse, n, counts[n]);
	reuse->unfollowed += short_reuse_unfollowed(part);
	short_reuse_free(part);
}

struct reuse *
reuse_new(uint64_t line_size)
{
	static const struct analysis_methods methods = {
	    .begin_process = begin_process,
	    .scan = scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part};
	struct reuse *reuse = g_new0(struct reuse, 1);

	reuse->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES,
	    .needs_warming = true};
	reuse->shift = __builtin_ctzll(line_size);
	reuse->period = 1;
	reuse->by_distance = g_array_new(false, true, sizeof(uint64_t));
	return reuse;
}

void
reuse_free(struct reuse *reuse)
{
	g_clear_pointer(&reuse->lines, shadow_free);
	recency_dispose(&reuse->recency);
	g_array_unref(reuse->by_distance);
	g_free(reuse);
}

struct analysis *
reuse_analysis(struct reuse *reuse)
{
	return &reuse->analysis;
}

void
reuse_sample(struct reuse *reuse, unsigned period)
{
	reuse->period = period;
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
		count += g_array_index(reuse->by_distance, uint64_t, n);
	return count;
}

/*
 * The sample's misses are scaled, and its touches are not, because a few busy
 * lines make most of the touches and hardly any of the misses.
 */
double
reuse_miss_ratio(const struct reuse *reuse, uint64_t lines)
{
	uint64_t touches = reuse->totals.touches + reuse->unfollowed;
	uint64_t misses = reuse->totals.touches -
	    reuse_count(reuse, 0, lines / reuse->period);

	return MIN(1, (double)misses * reuse->period / (double)MAX(touches, 1));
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
