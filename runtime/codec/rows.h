/*
 * CODEC_ROWS. A log keeps taking the same paths with slightly different data.
 * It is therefore cut into runs, and each run is stated as a copy of earlier
 * bytes (its source), plus the difference of each byte from its source. Nearly
 * all differences are zero, and two levels of masks leave those out.
 *
 * A run is handled a row at a time, and its last row may be short. The body
 * has:
 *
 *   the log's first row, as it is
 *   a part with a uint32_t for each run: see RUN()
 *   a part with a byte for each row, whose bits name the words that differ
 *   a part with a bit for each byte of those words, set if the byte differs,
 *       and filled out to a whole uint32_t
 *   a part with the differences of those bytes
 *   the rest of the log, as it is; this is at least a row
 *
 * Bits count from the lowest. prefix.h defines a part.
 */
#ifndef CODEC_ROWS_H
#define CODEC_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROW_SIZE 32 /* It is also the shortest distance to a source. */
#define ROW_WORD_SIZE 4

#define RUN_LENGTH_BITS 14
#define RUN(distance, length) \
	((uint32_t)(distance) << RUN_LENGTH_BITS | (length))
#define RUN_DISTANCE(run) ((run) >> RUN_LENGTH_BITS)
#define RUN_LENGTH(run) ((run) % (1 << RUN_LENGTH_BITS))

/*
 * The most of each that a log of this size may have. The packer gives nearly
 * every run a whole row, so it stays within these.
 */
#define RUNS_MAX(size) ((size) / ROW_SIZE + (size) / 1024 + 1)
#define ROWS_MAX(size) (2 * RUNS_MAX(size))
#define WORD_BYTES_MAX(size) ((size) + ROW_WORD_SIZE * RUNS_MAX(size))

static inline size_t
rows_in(size_t size)
{
	return (size + ROW_SIZE - 1) / ROW_SIZE;
}

/* A row whose first `size` bytes have all their bits set, and the rest none. */
static inline const uint8_t *
row_of_ones(size_t size)
{
	static const uint64_t edge[2 * ROW_SIZE / sizeof(uint64_t)] = {
	    UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

	return (const uint8_t *)edge + ROW_SIZE - size;
}

/* Whether a row at `at`, past the first, may have its source so far back. */
static inline bool
is_distance(size_t distance, size_t at)
{
	return distance - ROW_SIZE <= at - ROW_SIZE;
}

#endif
