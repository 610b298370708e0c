/*
 * The operations on a row, for any processor. row_avx2.h has the same. A source
 * file includes one of the two, and then the code that is written in them.
 */
#ifndef CODEC_ROW_PORTABLE_H
#define CODEC_ROW_PORTABLE_H

#include "rows.h"

typedef uint8_t row_bytes
    __attribute__((vector_size(ROW_SIZE), aligned(1), may_alias));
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

/* Writes the bytes that a mask names. It may write up to a row. */
static inline uint8_t *
row_gather(uint8_t *to, const uint8_t *row, uint32_t mask)
{
	for (; mask != 0; mask &= mask - 1)
		*to++ = row[__builtin_ctz(mask)];
	return to;
}

/*
 * Copies a row, with the next patches in the places that a mask names. It may
 * read a whole row of patches.
 */
static inline const uint8_t *
row_patch(
    uint8_t *to, const uint8_t *source, uint32_t mask, const uint8_t *patches)
{
	*(row_bytes *)to = *(const row_bytes *)source;
	for (; mask != 0; mask &= mask - 1)
		to[__builtin_ctz(mask)] = *patches++;
	return patches;
}

#endif
