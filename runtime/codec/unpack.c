#include "unpack.h"

#include <lz4.h>
#include <string.h>

#include "rows.h"

struct span {
	const uint8_t *at, *end;
};

struct decoding {
	uint8_t length, value;
};

static size_t
span_size(struct span span)
{
	return span.end - span.at;
}

/* Bits that start no code stand for a zero. */
static bool
make_decodings(struct decoding *table, const uint8_t *lengths)
{
	uint16_t codes[CODE_VALUES];

	if (!codes_assign(lengths, codes))
		return false;
	for (unsigned bits = 0; bits < CODE_SPACE; bits++)
		table[bits] = (struct decoding){.length = CODE_BITS_MAX};
	for (unsigned value = 0; value < CODE_VALUES; value++) {
		unsigned length = code_length(lengths, value);

		for (unsigned bits = codes[value];
		    length != 0 && bits < CODE_SPACE; bits += 1 << length)
			table[bits] = (struct decoding){length, value};
	}
	return true;
}

/* Zeros follow the span's end. */
static uint64_t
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

/* It may write a few bytes more than `count`. */
static bool
decode(uint8_t *to, size_t count, struct span from)
{
	struct decoding table[CODE_SPACE];
	size_t bit = 0;

	if (span_size(from) < CODE_LENGTHS_SIZE ||
	    !make_decodings(table, from.at))
		return false;
	from.at += CODE_LENGTHS_SIZE;
	for (const uint8_t *end = to + count; to < end;) {
		uint64_t word = bits_at(from, bit);

		for (int i = 0; i < CODES_PER_WORD; i++) {
			struct decoding found = table[word % CODE_SPACE];

			*to++ = found.value;
			word >>= found.length;
			bit += found.length;
		}
	}
	return true;
}

/* Decodes a part of up to `limit` bytes to `*scratch`, which it advances. */
static bool
take_part(struct span *part, struct span *body, size_t limit, uint8_t **scratch)
{
	struct part_header header;
	struct span stored;

	if (span_size(*body) < sizeof(header))
		return false;
	memcpy(&header, body->at, sizeof(header));
	body->at += sizeof(header);
	if (header.count > limit || header.size > span_size(*body))
		return false;
	*part = stored = (struct span){body->at, body->at + header.size};
	body->at = stored.end;
	if (header.size == header.count)
		return true;
	uint8_t *to = *scratch;

	*part = (struct span){to, *scratch += header.count};
	return decode(to, header.count, stored);
}

/* Replaces the bytes that the mask names, from the lowest. */
static bool
patch(uint8_t *to, uint32_t mask, struct span *patches)
{
	const uint8_t *at = patches->at, *end = patches->end;

	for (; mask != 0; mask &= mask - 1) {
		if (at == end)
			return false;
		to[__builtin_ctz(mask)] = *at++;
	}
	patches->at = at;
	return true;
}

/* Takes the two parts of an array of `size` bytes. NULL if they are bad. */
static const uint8_t *
take_sparse(struct span *body, size_t size, uint8_t **scratch)
{
	size_t bits_size = (size + 7) / 8, padded = size + ROW_SIZE;
	uint8_t *array = *scratch, *spare = *scratch += padded;
	struct span bits, bytes;

	if (!take_part(&bits, body, bits_size, &spare) ||
	    !take_part(&bytes, body, size, &spare))
		return NULL;
	memset(array, 0, size);
	for (size_t at = 0; at < size; at += ROW_SIZE)
		if (!patch(array + at, bits_at(bits, at), &bytes))
			return NULL;
	return array;
}

static bool
copy_rows(uint8_t *log, size_t rows, const uint8_t *distances,
    const uint8_t *masks, struct span *patches)
{
	size_t distance = ROW_SIZE;

	for (size_t row = 0, at = ROW_SIZE; row < rows; row++, at += ROW_SIZE) {
		uint16_t stated;
		uint32_t mask;

		memcpy(
		    &stated, distances + row * sizeof(stated), sizeof(stated));
		memcpy(&mask, masks + row * sizeof(mask), sizeof(mask));
		distance = stated != 0 ? stated : distance;
		if (distance < ROW_SIZE || distance > at)
			return false;
		memcpy(log + at, log + at - distance, ROW_SIZE);
		if (!patch(log + at, mask, patches))
			return false;
	}
	return true;
}

static bool
unpack_rows(struct span body, uint8_t *log, size_t size, uint8_t *scratch)
{
	size_t rows = size / ROW_SIZE - 1, rest = size % ROW_SIZE;
	const uint8_t *distances, *masks;
	struct span patches;

	if (size < ROW_SIZE ||
	    !(distances =
		    take_sparse(&body, rows * sizeof(uint16_t), &scratch)) ||
	    !(masks = take_sparse(&body, rows * sizeof(uint32_t), &scratch)) ||
	    !take_part(&patches, &body, size, &scratch))
		return false;
	return patch(log, UINT32_MAX, &patches) &&
	    copy_rows(log, rows, distances, masks, &patches) &&
	    patch(log + size - rest, (1u << rest) - 1, &patches) &&
	    span_size(patches) == 0 && span_size(body) == 0;
}

bool
chunk_unpack(
    const struct chunk *chunk, const void *body, uint8_t *log, uint8_t *scratch)
{
	struct span span = {body, (const uint8_t *)body + chunk->size};

	switch (chunk->codec) {
	case CODEC_NONE:
		if (chunk->size == chunk->log_size)
			memcpy(log, body, chunk->size);
		return chunk->size == chunk->log_size;
	case CODEC_LZ4:
		return LZ4_decompress_safe(body, (char *)log, chunk->size,
			   chunk->log_size) == (int64_t)chunk->log_size;
	case CODEC_ROWS:
		return unpack_rows(span, log, chunk->log_size, scratch);
	default:
		return false;
	}
}
