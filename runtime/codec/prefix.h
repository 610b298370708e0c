/* The prefix code that each part of a compressed log may be under. */
#ifndef CODEC_PREFIX_H
#define CODEC_PREFIX_H

#include <stdbool.h>
#include <stdint.h>

/*
 * `size` bytes follow. Unless that is all `count` of the part, they are the
 * lengths of a prefix code, four bits for each byte value, and then the codes,
 * lowest bit first.
 *
 * The codes are in LANES lanes, which a processor can decode side by side. Each
 * has `count / LANES` bytes of the part, and the last has the rest too. The
 * uint32_t sizes of all lanes but the last come before them. CODEC_ROWS_1
 * has one lane.
 */
struct __attribute__((packed)) part_header {
	uint32_t count, size;
};

#define LANES 4
#define CODE_VALUES 256
#define CODE_LENGTHS_SIZE (CODE_VALUES / 2)
#define CODE_BITS_MAX 11
#define CODE_SPACE (1 << CODE_BITS_MAX)
#define CODES_PER_WORD (56 / CODE_BITS_MAX)

/* 0 if the value has no code. */
static inline unsigned
code_length(const uint8_t *lengths, unsigned value)
{
	return lengths[value / 2] >> (value % 2 * 4) & 15;
}

/* The values in the order of their codes: by length, and then by value. */
struct code_order {
	uint16_t ends[16]; /* Of those with each length. */
	uint8_t values[CODE_VALUES];
};

/* Returns false if no prefix code has these lengths. */
static inline bool
codes_order(const uint8_t *lengths, struct code_order *order)
{
	/* Counting in two halves keeps each store from waiting for the last. */
	enum { HALF = CODE_VALUES / 2 };
	uint32_t low[16] = {0}, high[16] = {0}, used = 0, at = 0;

	for (unsigned value = 0; value < HALF; value++) {
		low[code_length(lengths, value)]++;
		high[code_length(lengths, value + HALF)]++;
	}
	for (unsigned length = 0; length < 16; length++) {
		uint32_t count = low[length] + high[length];

		if (length > CODE_BITS_MAX && count != 0)
			return false;
		used += length == 0 ? 0 : count << (16 - length);
		high[length] = at + low[length];
		low[length] = at;
		order->ends[length] = at += count;
	}
	for (unsigned value = 0; value < HALF; value++) {
		order->values[low[code_length(lengths, value)]++] = value;
		order->values[high[code_length(lengths, value + HALF)]++] =
		    value + HALF;
	}
	return used <= 1 << 16;
}

/*
 * Codes count up from 0, as in DEFLATE. They are kept with their first bit
 * lowest, so the carry runs downwards.
 */
static inline uint32_t
code_after(uint32_t code, unsigned length)
{
	uint32_t zeros = code ^ ((1u << length) - 1);
	uint32_t carry = 1u << (31 - __builtin_clz(zeros | 1));

	return (code & (carry - 1)) | carry;
}

#endif
