/*
 * Who allocates, holds and wastes memory. Time is counted in allocations, which
 * every trace has and which are the same from run to run.
 */
#ifndef ANALYSIS_HEAP_HEAP_H
#define ANALYSIS_HEAP_HEAP_H

#include "analysis/analysis.h"
#include "analysis/heap/timeline.h"

/* The blocks of one object, or the sum of all. Sizes are those asked for. */
struct heap_row {
	const struct object *object; /* It has the position. NULL in the sum. */
	uint64_t allocations, bytes;
	uint64_t peak_bytes;	/* The most that it held at once. */
	uint64_t bytes_at_peak; /* What it held when the whole heap peaked. */
	uint64_t leaked_blocks, leaked_bytes; /* Never freed. */
	uint64_t temporary; /* Freed before their thread allocated another. */
	uint64_t freed,
	    lifetimes; /* The sum, over the blocks that were freed. */
	uint64_t untouched_bytes, unread_bytes;
};

struct heap_totals {
	/* Its sizes leave out the blocks that were carved from other blocks. */
	struct heap_row sum;
	/*
	 * These were not freed, but are not leaks: the C library keeps the
	 * first, and the second came from an allocator with no known free.
	 */
	uint64_t kept_bytes, untracked_bytes;
	bool has_gaps;	  /* Part of the run was not recorded. */
	bool knows_waste; /* Whether accesses were recorded. */
	/* A call whose callee may have used bytes that count as wasted, or
	 * NULL. */
	const struct mt_site *unfollowed_call;
	/* Of the process that had the highest peak. */
	struct heap_period periods[HEAP_PERIODS];
	size_t period_count;
};

struct heap_profile *heap_profile_new(const struct mt_program *);
void heap_profile_free(struct heap_profile *);
struct analysis *heap_analysis(struct heap_profile *);

/* Makes the pass cheaper, and leaves the waste unknown. Call it beforehand. */
void heap_ignore_accesses(struct heap_profile *);

const struct heap_totals *heap_totals(const struct heap_profile *);

enum heap_part {
	HEAP_BLOCKS,
	HEAP_MAPPINGS,
	HEAP_UNRECORDED /* Blocks that were live when recording began or
			   resumed. */
};

/*
 * A struct heap_row for each object that has any of the part. Only those of
 * HEAP_BLOCKS have more than the first three members. Free with
 * g_array_unref().
 */
GArray *heap_rows(const struct heap_profile *, enum heap_part);

#endif
