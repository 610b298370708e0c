/*
 * The packer's code. Include one of the row_*.h first.
 *
 * Each row tries three sources: the one that goes on from the last row's, and
 * the last places that had the same bytes at two anchors. An anchor is chosen
 * by content, so it is found again however the rows fall. Unlike a search for
 * exact matches, this has almost no branches to mispredict.
 */
#ifndef CODEC_MATCH_ROWS_H
#define CODEC_MATCH_ROWS_H

#include "pack_prefix.h"
#include "pack_rows.h"

#define HASH_FACTOR 0x9e3779b185ebca87u

/* A new distance costs about as much as this many patches. */
enum { DISTANCE_COST = 3, ANCHORS = 2 };

/* Of two choices, the lower number is the cheaper. */
#define CHOICE(cost, distance, mask) \
	((uint64_t)(cost) << 48 | (uint64_t)(distance) << 32 | (mask))
#define CHOICE_DISTANCE(choice) ((uint16_t)((choice) >> 32))

static const uint8_t zero_row[ROW_SIZE];

/* Values end in zeros and tags are small, so these tend to start a group. */
static inline uint32_t
find_anchors(const uint8_t *row)
{
	return row_differences(row, zero_row) &
	    ~row_differences(row - 1, zero_row);
}

static inline uint16_t *
place_of(struct rows_packer *packer, const uint8_t *anchor)
{
	uint64_t word;

	memcpy(&word, anchor, sizeof(word));
	return &packer->places[word * HASH_FACTOR >> (64 - ROWS_HASH_BITS)];
}

static inline uint64_t
try_source(const uint8_t *row, size_t distance, uint64_t best)
{
	uint32_t mask = row_differences(row, row - distance);
	uint64_t choice =
	    CHOICE(__builtin_popcount(mask) + DISTANCE_COST, distance, mask);

	return __builtin_unpredictable(choice < best) ? choice : best;
}

static inline uint64_t
improve(
    struct rows_packer *packer, const uint8_t *log, size_t at, uint64_t best)
{
	uint64_t anchors = find_anchors(log + at);

	for (int from = 0; from < ROW_SIZE; from += ROW_SIZE / ANCHORS) {
		size_t anchor = at + from +
		    __builtin_ctzll(anchors >> from | UINT64_C(1) << ROW_SIZE) %
			ROW_SIZE;
		uint16_t *place = place_of(packer, log + anchor);
		size_t distance = (uint16_t)(anchor - *place);

		*place = anchor;
		if (__builtin_unpredictable(
			distance - ROW_SIZE > at - ROW_SIZE))
			distance = ROW_SIZE;
		best = try_source(log + at, distance, best);
	}
	return best;
}

/* How many patches are not worth a search. A loop may have an exact source. */
static inline int
good_enough(size_t row)
{
	return row % 64 < 60 ? 5 : 0;
}

/* Returns where the patches end. */
static uint8_t *
match_rows(
    struct rows_packer *packer, uint8_t *to, const uint8_t *log, size_t rows)
{
	size_t distance = ROW_SIZE;

	for (size_t row = 0, at = ROW_SIZE; row < rows; row++, at += ROW_SIZE) {
		uint32_t mask = row_differences(log + at, log + at - distance);
		size_t last = distance;

		if (__builtin_popcount(mask) > good_enough(row)) {
			uint64_t best = improve(packer, log, at,
			    CHOICE(__builtin_popcount(mask), distance, mask));

			distance = CHOICE_DISTANCE(best);
			mask = best;
		}
		to = row_gather(to, log + at, mask);
		packer->distances[row] = distance == last ? 0 : distance;
		packer->masks[row] = mask;
	}
	return to;
}

/* Writes two parts. The array has room to spare. */
static uint8_t *
put_sparse(struct rows_packer *packer, uint8_t *to, void *array, size_t size)
{
	uint8_t *bytes = array, *end = packer->bytes;

	memset(bytes + size, 0, ROW_SIZE);
	for (size_t at = 0; at < size; at += ROW_SIZE) {
		uint32_t mask = row_differences(bytes + at, zero_row);

		packer->bits[at / ROW_SIZE] = mask;
		end = row_gather(end, bytes + at, mask);
	}
	to = prefix_pack(to, (const uint8_t *)packer->bits, (size + 7) / 8);
	return prefix_pack(to, packer->bytes, end - packer->bytes);
}

static inline uint32_t
rows_pack(struct rows_packer *packer, uint8_t *body, const uint8_t *log,
    uint32_t size)
{
	size_t rows = size / ROW_SIZE - 1, rest = size % ROW_SIZE;
	uint8_t *end, *to;

	memcpy(packer->patches, log, ROW_SIZE);
	end = match_rows(packer, packer->patches + ROW_SIZE, log, rows);
	memcpy(end, log + size - rest, rest);
	to = put_sparse(
	    packer, body, packer->distances, rows * sizeof(uint16_t));
	to = put_sparse(packer, to, packer->masks, rows * sizeof(uint32_t));
	return prefix_pack(to, packer->patches, end + rest - packer->patches) -
	    body;
}

#endif
