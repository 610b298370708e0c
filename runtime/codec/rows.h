/*
 * CODEC_ROWS. A log keeps taking the same paths with slightly different data,
 * so each row of it is stated as a copy of earlier bytes (its source), with
 * patches for those that differ. See mtt(5).
 *
 * A row has a uint16_t distance back to its source, or 0 for that of the row
 * before, and a uint32_t mask of the bytes that differ. The first ROW_SIZE
 * bytes of the log, and any after its last whole row, are stated in full.
 */
#ifndef CODEC_ROWS_H
#define CODEC_ROWS_H

#include <stdbool.h>
#include <stdint.h>

/* It is also the shortest distance, and the one before the first row's. */
#define ROW_SIZE 32

/*
 * The body has these, in order. The distances and the masks are each given as
 * a bit for every byte, lowest first, and then the bytes that are not zero.
 */
enum rows_part {
	PART_DISTANCE_BITS,
	PART_DISTANCE_BYTES,
	PART_MASK_BITS,
	PART_MASK_BYTES,
	PART_PATCHES,
	PART_COUNT
};

/*
 * `size` bytes follow. Unless that is all `count` of the part, they are the
 * lengths of a prefix code, four bits for each byte value, and then the codes,
 * lowest bit first.
 */
struct __attribute__((packed)) part_header {
	uint32_t count, size;
};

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

/*
 * Gives out codes in order of length and then of value, as DEFLATE does.
 * Returns false if no prefix code has these lengths.
 */
static inline bool
codes_assign(const uint8_t *lengths, uint16_t codes[CODE_VALUES])
{
	uint32_t next[16] = {0}, used = 0;

	for (unsigned value = 0; value < CODE_VALUES; value++)
		next[code_length(lengths, value)]++;
	for (unsigned length = 1; length < 16; length++) {
		uint32_t count = next[length];

		if (length > CODE_BITS_MAX && count != 0)
			return false;
		next[length] = used;
		used += count << (16 - length);
	}
	for (unsigned value = 0; value < CODE_VALUES; value++) {
		unsigned length = code_length(lengths, value);

		codes[value] = next[length];
		next[length] += 1 << (16 - length);
	}
	for (unsigned value = 0; value < CODE_VALUES; value++)
		codes[value] = __builtin_bitreverse16(codes[value]);
	return used <= 1 << 16;
}

#endif
