/* The operations of row_portable.h, with AVX2, BMI1, BMI2 and POPCNT. */
#ifndef CODEC_ROW_AVX2_H
#define CODEC_ROW_AVX2_H

#include <immintrin.h>

#include "rows.h"

/* Each table has a shuffle of 8 bytes or words for each mask of 8 bits. */
#define RANK(mask, i) __builtin_popcount((mask) & ((1u << (i)) - 1))
#define GATHER_BYTE(mask, i) \
	((mask) >> (i) & 1 ? (uint64_t)(i) << 8 * RANK(mask, i) : 0)
#define SPREAD_BYTE(mask, i) \
	((uint64_t)((mask) >> (i) & 1 ? RANK(mask, i) : 0x80) << 8 * (i))
#define SHUFFLE(f, m)                                                          \
	(f(m, 0) | f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | \
	    f(m, 7))
#define SHUFFLES_4(f, m)                                         \
	SHUFFLE(f, m), SHUFFLE(f, (m) + 1), SHUFFLE(f, (m) + 2), \
	    SHUFFLE(f, (m) + 3)
#define SHUFFLES_16(f, m)                                                 \
	SHUFFLES_4(f, m), SHUFFLES_4(f, (m) + 4), SHUFFLES_4(f, (m) + 8), \
	    SHUFFLES_4(f, (m) + 12)
#define SHUFFLES_64(f, m)                                                      \
	SHUFFLES_16(f, m), SHUFFLES_16(f, (m) + 16), SHUFFLES_16(f, (m) + 32), \
	    SHUFFLES_16(f, (m) + 48)
#define SHUFFLES(f)                                                 \
	SHUFFLES_64(f, 0), SHUFFLES_64(f, 64), SHUFFLES_64(f, 128), \
	    SHUFFLES_64(f, 192)

static const uint64_t gathers[] = {SHUFFLES(GATHER_BYTE)};

/* A place that takes nothing has the top bit of its index set. */
static const uint64_t spreads[] = {SHUFFLES(SPREAD_BYTE)};

static inline __m256i
row_at(const uint8_t *at)
{
	return _mm256_loadu_si256((const void *)at);
}

static inline uint32_t
row_differences(const uint8_t *one, const uint8_t *other)
{
	return ~_mm256_movemask_epi8(
	    _mm256_cmpeq_epi8(row_at(one), row_at(other)));
}

static inline uint8_t *
row_gather(uint8_t *to, const uint8_t *row, uint32_t mask)
{
	for (int i = 0; i < ROW_SIZE; i += 8) {
		uint8_t some = mask >> i;

		_mm_storeu_si64(to,
		    _mm_shuffle_epi8(_mm_loadu_si64(row + i),
			_mm_loadu_si64(&gathers[some])));
		to += __builtin_popcount(some);
	}
	return to;
}

static inline __m128i
spread_16(uint8_t low, uint8_t high)
{
	return _mm_set_epi64x(
	    spreads[high] + __builtin_popcount(low) * (UINT64_MAX / UINT8_MAX),
	    spreads[low]);
}

static inline const uint8_t *
row_spread(uint8_t *to, uint32_t mask, const uint8_t *bytes)
{
	__m256i shuffle = _mm256_set_m128i(
	    spread_16(mask >> 16, mask >> 24), spread_16(mask, mask >> 8));
	__m256i halves = _mm256_loadu2_m128i(
	    (const void *)(bytes + __builtin_popcount(mask & 0xffff)),
	    (const void *)bytes);

	_mm256_storeu_si256((void *)to, _mm256_shuffle_epi8(halves, shuffle));
	return bytes + __builtin_popcount(mask);
}

static inline __m256i
word_shuffle(const uint64_t *shuffle)
{
	return _mm256_cvtepi8_epi32(_mm_loadu_si64(shuffle));
}

static inline uint8_t
row_subtract(
    uint8_t *to, const uint8_t *row, const uint8_t *source, size_t size)
{
	__m256i words = _mm256_sub_epi8(row_at(row), row_at(source)) &
	    row_at(row_of_ones(size));
	uint8_t mask = ~_mm256_movemask_ps(
	    (__m256)_mm256_cmpeq_epi32(words, _mm256_setzero_si256()));

	_mm256_storeu_si256((void *)to,
	    _mm256_permutevar8x32_epi32(words, word_shuffle(&gathers[mask])));
	return mask;
}

static inline const uint8_t *
row_add(uint8_t *to, const uint8_t *source, uint8_t mask, const uint8_t *words)
{
	__m256i shuffle = word_shuffle(&spreads[mask]);
	__m256i spread = _mm256_andnot_si256(_mm256_srai_epi32(shuffle, 31),
	    _mm256_permutevar8x32_epi32(row_at(words), shuffle));

	_mm256_storeu_si256(
	    (void *)to, _mm256_add_epi8(row_at(source), spread));
	return words + ROW_WORD_SIZE * __builtin_popcount(mask);
}

#endif
