/*
 * Tells cheaply which accesses to a process's own memory might contend. The
 * line must be a suspect, and the thread must use it often from that site. Both
 * tests are by hashes, so they may pass too much but never too little.
 */
#ifndef ANALYSIS_CACHE_USE_FILTER_H
#define ANALYSIS_CACHE_USE_FILTER_H

#include "analysis/cache/sharing/contention.h"
#include "analysis/cache/sharing/suspects.h"
#include "base/fingerprint.h"

enum { LINE_FILTER_BITS = 1 << 18, COUNTS_FOR_A_LINE = 512 };

struct use_filter {
	struct analysis analysis;
	unsigned shift;
	size_t suspect_count;
	uint64_t lines[LINE_FILTER_BITS / 64]; /* A bit for each suspect. */
	/* Accesses, up to MIN_INTERLEAVED. NULL if there are few suspects. */
	uint8_t *counts;
	uint64_t count_mask;
};

/* Makes a pass if there are many suspects. */
struct use_filter *use_filter_new(struct session *, const struct suspects *);
void use_filter_free(struct use_filter *);

static inline uint64_t
use_filter_bit(uint64_t line)
{
	return (line ^ line / LINE_FILTER_BITS) % LINE_FILTER_BITS;
}

/* Returns 0 or 1, so that a scan can use it without a branch. */
static inline uint64_t
use_filter_has_line(const struct use_filter *filter, uint64_t line)
{
	uint64_t bit = use_filter_bit(line);

	return filter->lines[bit / 64] >> bit % 64 & 1;
}

/* The counts of one line lie together, since they are used together. */
static inline uint8_t *
use_filter_count(const struct use_filter *filter, const struct mt_batch *batch,
    const struct mt_event *access, uint64_t line)
{
	uint64_t first = fingerprint_pair(line, batch->process->index);
	uint64_t within = fingerprint_pair(access->site, batch->thread);

	return &filter->counts[(first + within % COUNTS_FOR_A_LINE) &
	    filter->count_mask];
}

/* Ask this only of a line that the filter has. */
static inline bool
use_filter_is_busy(const struct use_filter *filter,
    const struct mt_batch *batch, const struct mt_event *access, uint64_t line)
{
	return filter->counts == NULL ||
	    *use_filter_count(filter, batch, access, line) >= MIN_INTERLEAVED;
}

#endif
