/*
 * Writes one part of a CODEC_ROWS body.
 *
 * Building a Huffman tree would take as long as coding a part. Instead, each
 * value's share of the code space is its count, scaled and rounded down to a
 * power of two, and a search finds the largest scale at which all shares fit.
 */
#ifndef CODEC_PACK_PREFIX_H
#define CODEC_PACK_PREFIX_H

#include <stdatomic.h>
#include <string.h>

#include "pack_rows.h"

enum { SCALE_SEARCH_STEPS = 6, HISTOGRAMS = 4 };

/* Counting takes as long as coding, so a large part is judged by a sample. */
enum { SMALLEST_SAMPLED = 2048, SAMPLE_SIZE = 32, SAMPLES = 32 };

/* A byte of the sample counts this many times as much as one that it missed. */
enum { SAMPLE_WEIGHT = 8 };

/* A part is coded only if that saves this many sixteenths. */
enum { LEAST_SAVING = 3 };

/*
 * Logs change slowly, so a choice serves this many more parts. A code can do so
 * only if it was made from a sample, since only then has every value a code.
 */
enum { REUSES = 7 };

#define FLOAT_EXPONENT 0x7f800000u

/* In a single histogram, each count of a repeated value awaits the last. */
static void
count_bytes(
    uint32_t histograms[][CODE_VALUES], const uint8_t *bytes, uint32_t count)
{
	const uint8_t *end = bytes + count;

	for (; end - bytes >= HISTOGRAMS; bytes += HISTOGRAMS)
		for (int i = 0; i < HISTOGRAMS; i++)
			histograms[i][bytes[i]]++;
	for (; bytes < end; bytes++)
		histograms[0][*bytes]++;
}

/* Returns the sum of the counts. A value that a sample missed still has one. */
static uint32_t
count_values(uint32_t *counts, const uint8_t *bytes, uint32_t count)
{
	uint32_t histograms[HISTOGRAMS][CODE_VALUES] = {0}, total = 0;
	bool is_sampled = count >= SMALLEST_SAMPLED;

	if (is_sampled)
		for (uint32_t n = 0; n < SAMPLES; n++)
			count_bytes(histograms, bytes + n * (count / SAMPLES),
			    SAMPLE_SIZE);
	else
		count_bytes(histograms, bytes, count);
	for (int value = 0; value < CODE_VALUES; value++)
		total += counts[value] = is_sampled +
		    SAMPLE_WEIGHT *
			(histograms[0][value] + histograms[1][value] +
			    histograms[2][value] + histograms[3][value]);
	return total;
}

static int32_t
share_of(int32_t count, float scale)
{
	union {
		float real;
		uint32_t bits;
	} share = {(float)count * scale};
	int32_t whole;

	share.bits &= FLOAT_EXPONENT;
	whole = (int32_t)share.real;
	whole = whole > CODE_SPACE / 2 ? CODE_SPACE / 2 : whole;
	return whole == 0 ? count != 0 : whole;
}

/* Returns the space that is left, which may be negative. */
static int32_t
share_out(int32_t *restrict shares, const uint32_t *counts, float scale)
{
	int32_t left = CODE_SPACE;

	for (int value = 0; value < CODE_VALUES; value++)
		left -= shares[value] = share_of(counts[value], scale);
	return left;
}

static void
share_what_is_left(
    int32_t *shares, const uint32_t *counts, float scale, int32_t left)
{
	int32_t wanted[CODE_VALUES];

	share_out(wanted, counts, scale);
	for (int value = 0; value < CODE_VALUES; value++) {
		if (wanted[value] > shares[value] && shares[value] <= left) {
			left -= shares[value];
			shares[value] *= 2;
		}
	}
}

/* Returns the size of the codes. Shares always fit at the first `low`. */
static uint32_t
choose_lengths(uint8_t *lengths, const uint32_t *counts, uint32_t total)
{
	float low = (float)(CODE_SPACE - CODE_VALUES - 1) / total;
	float high = 3 * low;
	int32_t shares[CODE_VALUES];
	uint32_t bits = 0;

	for (int i = 0; i < SCALE_SEARCH_STEPS; i++) {
		float middle = (low + high) / 2;

		*(share_out(shares, counts, middle) >= 0 ? &low : &high) =
		    middle;
	}
	share_what_is_left(
	    shares, counts, 1.5f * high, share_out(shares, counts, low));
	memset(lengths, 0, CODE_LENGTHS_SIZE);
	for (int value = 0; value < CODE_VALUES; value++) {
		unsigned length = shares[value] == 0 ?
		    0 :
		    CODE_BITS_MAX - __builtin_ctz(shares[value]);

		lengths[value / 2] |= length << (value % 2 * 4);
		bits += length * counts[value];
	}
	return (bits + 7) / 8;
}

struct bit_writer {
	uint8_t *at;
	uint64_t pending, count;
};

static void
make_code(struct code *code)
{
	struct code_order order;
	uint32_t bits = 0;

	codes_order(code->stated_lengths, &order);
	for (unsigned length = 1; length <= CODE_BITS_MAX; length++) {
		for (unsigned n = order.ends[length - 1];
		    n < order.ends[length]; n++) {
			code->bits[order.values[n]] = bits;
			code->lengths[order.values[n]] = length;
			bits = code_after(bits, length);
		}
	}
}

/* The codes are joined first, so only the last step waits for the writer. */
static inline void
put_codes(struct bit_writer *writer, const struct code *code,
    const uint8_t *bytes, int count)
{
	uint64_t bits = 0, length = 0;

	for (int i = count - 1; i >= 0; i--) {
		bits = bits << code->lengths[bytes[i]] | code->bits[bytes[i]];
		length += code->lengths[bytes[i]];
	}
	writer->pending |= bits << writer->count;
	writer->count += length;
	memcpy(writer->at, &writer->pending, sizeof(writer->pending));
	writer->at += writer->count / 8;
	writer->pending >>= writer->count & ~7;
	writer->count %= 8;
}

/* Returns where the lane ends, or NULL if it reaches `limit`. */
static uint8_t *
put_lane(uint8_t *to, const uint8_t *limit, const struct code *code,
    const uint8_t *bytes, uint32_t count)
{
	struct bit_writer writer = {.at = to};
	const uint8_t *end = bytes + count;

	for (; end - bytes >= CODES_PER_WORD && writer.at < limit;
	    bytes += CODES_PER_WORD)
		put_codes(&writer, code, bytes, CODES_PER_WORD);
	if (writer.at >= limit)
		return NULL;
	put_codes(&writer, code, bytes, end - bytes);
	return writer.at + (writer.count != 0);
}

/* Returns the size, or 0 if it would be about `count` or more. */
static uint32_t
put_coded(
    uint8_t *to, const struct code *code, const uint8_t *bytes, uint32_t count)
{
	uint32_t sizes[LANES], each = count / LANES;
	uint8_t *at = to + CODE_LENGTHS_SIZE + (LANES - 1) * sizeof(*sizes);

	for (int lane = 0; lane < LANES; lane++) {
		uint8_t *end = put_lane(at, to + count - sizeof(uint64_t), code,
		    bytes + lane * each,
		    lane < LANES - 1 ? each : count - lane * each);

		if (end == NULL)
			return 0;
		sizes[lane] = end - at;
		at = end;
	}
	memcpy(to, code->stated_lengths, CODE_LENGTHS_SIZE);
	memcpy(to + CODE_LENGTHS_SIZE, sizes, (LANES - 1) * sizeof(*sizes));
	return at - to;
}

/*
 * The compressor may be killed here, and its successor has the same memory. So
 * `reuses` is 0 on entry, and is set only when the code is whole.
 */
static void
choose_code(struct code *code, const uint8_t *bytes, uint32_t count)
{
	uint32_t counts[CODE_VALUES];
	uint32_t total = count_values(counts, bytes, count);
	uint64_t size = choose_lengths(code->stated_lengths, counts, total);

	size = CODE_LENGTHS_SIZE + size * count / total;
	code->is_worthwhile = 16 * size <= (16 - LEAST_SAVING) * count;
	if (code->is_worthwhile)
		make_code(code);
	atomic_signal_fence(memory_order_seq_cst);
	code->reuses =
	    count >= SMALLEST_SAMPLED || !code->is_worthwhile ? REUSES : 0;
}

/* Returns the size, or 0 if the part is better stored as it is. */
static uint32_t
try_coding(uint8_t *to, struct code *code, const uint8_t *bytes, uint32_t count)
{
	if (count <= 2 * CODE_LENGTHS_SIZE)
		return 0;
	if (code->reuses == 0)
		choose_code(code, bytes, count);
	else
		code->reuses--;
	return code->is_worthwhile ? put_coded(to, code, bytes, count) : 0;
}

/* Returns where the part ends. `code` is that of the last part of its kind. */
static uint8_t *
prefix_pack(
    uint8_t *to, struct code *code, const uint8_t *bytes, uint32_t count)
{
	uint8_t *body = to + sizeof(struct part_header);
	struct part_header header = {
	    count, try_coding(body, code, bytes, count)};

	if (header.size == 0)
		memcpy(body, bytes, header.size = count);
	memcpy(to, &header, sizeof(header));
	return body + header.size;
}

#endif
