/* Takes the parts from a compressed log, and decodes their prefix codes. */
#ifndef CODEC_UNPACK_PREFIX_H
#define CODEC_UNPACK_PREFIX_H

#include <string.h>
#include <sys/param.h>

#include "prefix.h"
#include "rows.h"

struct span {
	const uint8_t *at, *end;
};

/* A code's length is in the low byte, where a shift can take it from. */
typedef uint16_t decoding;

static inline size_t
span_size(struct span span)
{
	return span.end - span.at;
}

/* The table doubles with each length. Bits that start no code mean zero. */
static bool
make_decodings(decoding *table, const uint8_t *lengths)
{
	struct code_order order;
	uint32_t code = 0;

	if (!codes_order(lengths, &order))
		return false;
	table[0] = CODE_BITS_MAX;
	for (unsigned length = 1; length <= CODE_BITS_MAX; length++) {
		memcpy(table + (1 << (length - 1)), table,
		    sizeof(*table) << (length - 1));
		for (unsigned n = order.ends[length - 1];
		    n < order.ends[length]; n++) {
			table[code] = order.values[n] << 8 | length;
			code = code_after(code, length);
		}
	}
	return true;
}

/* Zeros follow the span's end. */
static inline uint64_t
bits_at(struct span span, size_t bit)
{
	size_t byte = bit / 8;
	uint64_t word = 0;

	if (byte + sizeof(word) <= span_size(span))
		memcpy(&word, span.at + byte, sizeof(word));
	else if (byte < span_size(span))
		memcpy(&word, span.at + byte, span_size(span) - byte);
	return word >> bit % 8;
}

/*
 * Decodes so many words in each lane. The lanes' outputs are `stride` apart.
 * The top bit of a word is a marker, which counts the bits that are shifted
 * out.
 */
static inline __attribute__((always_inline)) void
decode_words(const decoding *table, const uint8_t *from, size_t *bits,
    uint8_t *restrict to, size_t stride, size_t count, const int lanes)
{
	for (uint8_t *end = to + count * CODES_PER_WORD; to != end;
	    to += CODES_PER_WORD) {
		uint64_t words[LANES];

#pragma unroll
		for (int lane = 0; lane < lanes; lane++) {
			memcpy(&words[lane], from + bits[lane] / 8,
			    sizeof(*words));
			words[lane] =
			    words[lane] >> bits[lane] % 8 | UINT64_C(1) << 63;
		}
#pragma unroll
		for (int i = 0; i < CODES_PER_WORD * lanes; i++) {
			uint64_t found = table[words[i % lanes] % CODE_SPACE];

			words[i % lanes] >>= found % 64;
			to[i % lanes * stride + i / lanes] = found >> 8;
		}
#pragma unroll
		for (int lane = 0; lane < lanes; lane++)
			bits[lane] += __builtin_clzll(words[lane]);
	}
}

/* How many words each lane can decode without reading past the codes' end. */
static inline size_t
words_in_reach(struct span codes, const size_t *bits, int lanes)
{
	size_t furthest = 0;

	for (int lane = 0; lane < lanes; lane++)
		furthest = MAX(furthest, bits[lane] / 8);
	return (span_size(codes) - MIN(furthest, span_size(codes))) /
	    sizeof(uint64_t);
}

static inline __attribute__((always_inline)) void
decode_lanes(const decoding *table, struct span codes, size_t *bits,
    uint8_t *to, size_t count, const int lanes)
{
	size_t each = count / lanes, done = 0, words;

	while ((words = MIN((each - done) / CODES_PER_WORD,
		    words_in_reach(codes, bits, lanes))) != 0) {
		decode_words(
		    table, codes.at, bits, to + done, each, words, lanes);
		done += words * CODES_PER_WORD;
	}
	for (int lane = 0; lane < lanes; lane++) {
		size_t end = lane < lanes - 1 ? (lane + 1) * each : count;

		for (size_t at = lane * each + done; at < end; at++) {
			decoding found =
			    table[bits_at(codes, bits[lane]) % CODE_SPACE];

			to[at] = found >> 8;
			bits[lane] += (uint8_t)found;
		}
	}
}

/* `lanes` is 1 or LANES. */
static bool
prefix_unpack(uint8_t *to, size_t count, struct span from, int lanes)
{
	uint32_t sizes[LANES];
	size_t bits[LANES] = {0}, sizes_size = (lanes - 1) * sizeof(*sizes);
	decoding table[CODE_SPACE];

	if (span_size(from) < CODE_LENGTHS_SIZE + sizes_size ||
	    !make_decodings(table, from.at))
		return false;
	memcpy(sizes, from.at + CODE_LENGTHS_SIZE, sizes_size);
	from.at += CODE_LENGTHS_SIZE + sizes_size;
	if (lanes == 1) {
		decode_lanes(table, from, bits, to, count, 1);
		return true;
	}
	for (int lane = 1; lane < LANES; lane++)
		bits[lane] = bits[lane - 1] + (size_t)8 * sizes[lane - 1];
	decode_lanes(table, from, bits, to, count, LANES);
	return true;
}

/* Each array in the scratch memory has a row to spare after it. */
struct unpacking {
	struct span body;
	uint8_t *scratch;
	int lanes;
};

static uint8_t *
take_scratch(struct unpacking *job, size_t size)
{
	uint8_t *array = job->scratch;

	memset(array + size, 0, ROW_SIZE);
	job->scratch += size + ROW_SIZE;
	return array;
}

/* Takes a part of up to `limit` bytes. */
static bool
take_part(struct unpacking *job, struct span *part, size_t limit)
{
	struct part_header header;
	struct span stored;
	uint8_t *to;

	if (span_size(job->body) < sizeof(header))
		return false;
	memcpy(&header, job->body.at, sizeof(header));
	job->body.at += sizeof(header);
	if (header.count > limit || header.size > span_size(job->body))
		return false;
	stored = (struct span){job->body.at, job->body.at + header.size};
	job->body.at = stored.end;
	to = take_scratch(job, header.count);
	*part = (struct span){to, to + header.count};
	if (header.size != header.count)
		return prefix_unpack(to, header.count, stored, job->lanes);
	memcpy(to, stored.at, header.count);
	return true;
}

#endif
