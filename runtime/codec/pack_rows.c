/*
 * Each row tries three sources: the one that goes on from the last row's, and
 * the last places that had the same bytes at two anchors. An anchor is chosen
 * by content, so it is found again however the rows fall. Unlike a search for
 * exact matches, this has almost no branches to mispredict.
 */
#include "pack_rows.h"

#include <immintrin.h>
#include <string.h>

#include "pack_prefix.h"

#define HASH_FACTOR 0x9e3779b185ebca87u

/* A new distance costs about as much as this many patches. */
enum { DISTANCE_COST = 2, ANCHORS = 2 };

/* Of two choices, the lower number is the cheaper. */
#define CHOICE(cost, distance, mask) \
	((uint64_t)(cost) << 48 | (uint64_t)(distance) << 32 | (mask))
#define CHOICE_DISTANCE(choice) ((uint16_t)((choice) >> 32))

static __m256i
row_at(const void *at)
{
	return _mm256_loadu_si256(at);
}

static uint32_t
differences(__m256i one, __m256i other)
{
	return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(one, other));
}

/* For each byte of a mask: the shuffle that brings its bytes to the front. */
static void
make_shuffles(uint64_t *shuffles)
{
	for (unsigned mask = 0; mask < 256; mask++)
		for (int i = 7; i >= 0; i--)
			if (mask >> i & 1)
				shuffles[mask] = shuffles[mask] << 8 | i;
}

static uint8_t *
put_masked(const struct rows_packer *packer, uint8_t *to, const uint8_t *row,
    uint32_t mask)
{
	for (int i = 0; i < ROW_SIZE; i += 8) {
		uint8_t some = mask >> i;

		_mm_storeu_si64(to,
		    _mm_shuffle_epi8(_mm_loadu_si64(row + i),
			_mm_loadu_si64(&packer->shuffles[some])));
		to += __builtin_popcount(some);
	}
	return to;
}

/* Values end in zeros and tags are small, so these tend to start a group. */
static uint32_t
find_anchors(const uint8_t *row)
{
	__m256i zeros = _mm256_setzero_si256();

	return _mm256_movemask_epi8(
	    _mm256_andnot_si256(_mm256_cmpeq_epi8(row_at(row), zeros),
		_mm256_cmpeq_epi8(row_at(row - 1), zeros)));
}

static uint16_t *
place_of(struct rows_packer *packer, const uint8_t *anchor)
{
	uint64_t word;

	memcpy(&word, anchor, sizeof(word));
	return &packer->places[word * HASH_FACTOR >> (64 - ROWS_HASH_BITS)];
}

static uint64_t
improve(
    struct rows_packer *packer, const uint8_t *log, size_t at, uint64_t best)
{
	uint32_t anchors = find_anchors(log + at);

	for (int from = 0; from < ROW_SIZE; from += ROW_SIZE / ANCHORS) {
		size_t anchor =
		    at + from + _tzcnt_u32(anchors >> from) % ROW_SIZE;
		uint16_t *place = place_of(packer, log + anchor);
		size_t distance = (uint16_t)(anchor - *place);

		*place = anchor;
		if (__builtin_unpredictable(
			distance - ROW_SIZE > at - ROW_SIZE))
			distance = ROW_SIZE;
		uint32_t mask =
		    differences(row_at(log + at), row_at(log + at - distance));
		uint64_t choice = CHOICE(
		    __builtin_popcount(mask) + DISTANCE_COST, distance, mask);

		best = __builtin_unpredictable(choice < best) ? choice : best;
	}
	return best;
}

/* How many patches are not worth a search. A loop may have an exact source. */
static int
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
		uint32_t mask =
		    differences(row_at(log + at), row_at(log + at - distance));
		size_t last = distance;

		if (mask != 0) {
			if (__builtin_popcount(mask) > good_enough(row)) {
				uint64_t best = improve(packer, log, at,
				    CHOICE(__builtin_popcount(mask), distance,
					mask));

				distance = CHOICE_DISTANCE(best);
				mask = best;
			}
			to = put_masked(packer, to, log + at, mask);
		}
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
		uint32_t mask =
		    differences(row_at(bytes + at), _mm256_setzero_si256());

		packer->bits[at / ROW_SIZE] = mask;
		end = put_masked(packer, end, bytes + at, mask);
	}
	to = prefix_pack(to, (const uint8_t *)packer->bits, (size + 7) / 8);
	return prefix_pack(to, packer->bytes, end - packer->bytes);
}

uint32_t
rows_pack(struct rows_packer *packer, uint8_t *body, const uint8_t *log,
    uint32_t size)
{
	size_t rows = size / ROW_SIZE - 1, rest = size % ROW_SIZE;
	uint8_t *end, *to;

	if (packer->shuffles[255] == 0)
		make_shuffles(packer->shuffles);
	memcpy(packer->patches, log, ROW_SIZE);
	end = match_rows(packer, packer->patches + ROW_SIZE, log, rows);
	memcpy(end, log + size - rest, rest);
	to = put_sparse(
	    packer, body, packer->distances, rows * sizeof(uint16_t));
	to = put_sparse(packer, to, packer->masks, rows * sizeof(uint32_t));
	return prefix_pack(to, packer->patches, end + rest - packer->patches) -
	    body;
}
