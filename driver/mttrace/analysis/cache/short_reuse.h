/*
 * Reuse distances within a short block of touches, with no knowledge of what
 * came before it. A touch of a line that the block has already touched gets its
 * exact distance here. What is left of the block is the list of its distinct
 * lines, from which reuse_distance.c settles their first touches afterwards.
 */
#ifndef ANALYSIS_CACHE_SHORT_REUSE_H
#define ANALYSIS_CACHE_SHORT_REUSE_H

#include <glib.h>

#include "input/session.h"

enum { BLOCK_LINES = 1 << 12, BLOCK_SLOTS = 4 * BLOCK_LINES };

struct block_line {
	uint64_t line;
	uint16_t slot;	 /* Stands for the line among the block's touches. */
	uint16_t newer;	 /* The lines whose last touch is later than its own. */
	bool is_counted; /* Its first touch passed the filters. */
};

struct reuse_block {
	struct block_line *lines; /* In the order of their first touches. */
	uint16_t *counted; /* The slot of each touch that passed the filters. */
	size_t line_count, counted_count, touch_count;
};

/*
 * Lines have 2^shift bytes. One line in `period`, a power of two, is followed,
 * and the touches of the others are only counted.
 */
struct short_reuse *short_reuse_new(unsigned shift, unsigned period);
void short_reuse_free(struct short_reuse *);

void short_reuse_scan(struct short_reuse *, const struct span *);

/* Ends the current block, and hands over each one since the last call. */
void short_reuse_flush(struct short_reuse *,
    void (*settle)(void *context, const struct reuse_block *), void *context);

/* For each distance below BLOCK_LINES, the counted touches that had it. */
const uint64_t *short_reuse_counts(const struct short_reuse *);

/* The touches that passed the filters, of lines that are not followed. */
uint64_t short_reuse_unfollowed(const struct short_reuse *);

#endif
