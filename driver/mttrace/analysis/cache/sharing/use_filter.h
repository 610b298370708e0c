/*
 * Tells cheaply which accesses to a process's own memory might contend. Two
 * threads must use the line often, and this thread must do so from this site.
 * Both tests are by hashes, so they may pass too much but never too little.
 */
#ifndef ANALYSIS_CACHE_USE_FILTER_H
#define ANALYSIS_CACHE_USE_FILTER_H

#include "analysis/cache/sharing/contention.h"
#include "analysis/cache/sharing/suspects.h"
#include "base/fingerprint.h"

/*
 * A suspect has a block of counts. Loads and stores have different ones, and so
 * have neighbouring threads, lest a rare use seem busy through another's count.
 */
enum { LOAD_COUNTS = 96, STORE_COUNTS = 32, THREAD_GROUPS = 4 };

typedef uint8_t count_block[THREAD_GROUPS][LOAD_COUNTS + STORE_COUNTS];

struct use_filter {
	struct line_filter lines;
	bool has_lines;
	/* Accesses, up to MIN_INTERLEAVED. NULL if there are few suspects. */
	count_block *counts;
	uint32_t blocks[LINE_FILTER_SIZE]; /* Where in `counts` a line's are. */
};

/* Makes a pass if there are many suspects. */
struct use_filter *use_filter_new(struct session *, const struct suspects *);
void use_filter_free(struct use_filter *);

/* For a scan: picks the accesses that may touch one of its lines. */
void use_filter_pick(
    const struct use_filter *, const struct span *, uint64_t *picks);

static inline bool
use_filter_has_line(const struct use_filter *filter, uint64_t line)
{
	return filter->lines.is_wanted[line % LINE_FILTER_SIZE];
}

static inline uint8_t *
use_filter_count(const struct use_filter *filter, const struct mt_batch *batch,
    const struct mt_event *access, uint64_t line)
{
	uint64_t hash = (uint32_t)fingerprint_pair(access->site,
	    thread_among_processes(batch->process, batch->thread));
	size_t load = hash * LOAD_COUNTS >> 32;
	size_t store = LOAD_COUNTS + hash % STORE_COUNTS;

	return &filter->counts[filter->blocks[line % LINE_FILTER_SIZE]]
			      [batch->thread % THREAD_GROUPS]
			      [access->kind == MT_STORE ? store : load];
}

/* `line` is one of those that the access touches. */
static inline bool
use_filter_passes(const struct use_filter *filter, const struct mt_batch *batch,
    const struct mt_event *access, uint64_t line)
{
	return use_filter_has_line(filter, line) &&
	    (filter->counts == NULL ||
		*use_filter_count(filter, batch, access, line) >=
		    MIN_INTERLEAVED);
}

#endif
