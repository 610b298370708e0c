/*
 * The operations on a row, for any processor. row_avx2.h has the same. A source
 * file includes one of the two, and then the code that is written in them.
 */
#ifndef CODEC_ROW_PORTABLE_H
#define CODEC_ROW_PORTABLE_H

#include "rows.h"

typedef uint8_t row_bytes
    __attribute__((vector_size(ROW_SIZE), aligned(1), may_alias));
typedef uint32_t row_word __attribute__((aligned(1), may_alias));
typedef uint32_t row_words __attribute__((vector_size(ROW_SIZE)));
typedef bool row_flags __attribute__((ext_vector_type(ROW_SIZE)));

/* A bit for each byte in which two rows differ. */
static inline uint32_t
row_differences(const uint8_t *one, const uint8_t *other)
{
	union {
		row_flags flags;
		uint32_t bits;
	} mask = {__builtin_convertvector(
	    *(const row_bytes *)one != *(const row_bytes *)other, row_flags)};

	return mask.bits;
}

/*
 * Writes the bytes that a mask names. It may write up to a whole row, and `to`
 * may be `row`.
 */
static inline uint8_t *
row_gather(uint8_t *to, const uint8_t *row, uint32_t mask)
{
	for (; mask != 0; mask &= mask - 1)
		*to++ = row[__builtin_ctz(mask)];
	return to;
}

/* Undoes row_gather(), with zeros between. It may read a whole row. */
static inline const uint8_t *
row_spread(uint8_t *to, uint32_t mask, const uint8_t *bytes)
{
	*(row_bytes *)to = (row_bytes){0};
	for (; mask != 0; mask &= mask - 1)
		to[__builtin_ctz(mask)] = *bytes++;
	return bytes;
}

/*
 * Subtracts each of the first `size` bytes of a source from a row's. Writes the
 * words that are not zero, and returns their mask. It may write up to a row.
 */
static inline uint8_t
row_subtract(
    uint8_t *to, const uint8_t *row, const uint8_t *source, size_t size)
{
	row_words words =
	    (row_words)((*(const row_bytes *)row - *(const row_bytes *)source) &
		*(const row_bytes *)row_of_ones(size));
	uint8_t mask = 0;

	for (int i = 0; i < ROW_SIZE / ROW_WORD_SIZE; i++) {
		*(row_word *)to = words[i];
		to += words[i] != 0 ? ROW_WORD_SIZE : 0;
		mask |= (words[i] != 0) << i;
	}
	return mask;
}

/* Undoes row_subtract(). It may read a whole row of words. */
static inline const uint8_t *
row_add(uint8_t *to, const uint8_t *source, uint8_t mask, const uint8_t *words)
{
	row_words spread = {0};

#pragma unroll
	for (int i = 0; i < ROW_SIZE / ROW_WORD_SIZE; i++) {
		spread[i] = *(const row_word *)words & -(mask >> i & 1);
		words += (mask >> i & 1) * ROW_WORD_SIZE;
	}
	*(row_bytes *)to = *(const row_bytes *)source + (row_bytes)spread;
	return words;
}

#endif
