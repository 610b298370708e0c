/* The unpacker's code. Include one of the row_*.h first. */
#ifndef CODEC_COPY_ROWS_H
#define CODEC_COPY_ROWS_H

#include "unpack_prefix.h"
#include "unpack_rows.h"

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

/* Takes the two parts of an array of `size` bytes. NULL if they are bad. */
static const uint8_t *
take_sparse(struct unpacking *job, size_t size)
{
	static const uint8_t zero_row[ROW_SIZE];
	uint8_t *array = take_scratch(job, size), *rest = job->scratch;
	size_t bits_size = (size + 7) / 8;
	struct span bits, bytes;

	if (!take_part(job, &bits, bits_size) || span_size(bits) != bits_size ||
	    !take_part(job, &bytes, size))
		return NULL;
	for (size_t at = 0; at < size && bytes.at <= bytes.end;
	    at += ROW_SIZE) {
		uint32_t mask;

		memcpy(&mask, bits.at + at / 8, sizeof(mask));
		bytes.at = row_patch(array + at, zero_row, mask, bytes.at);
	}
	job->scratch = rest;
	return bytes.at == bytes.end ? array : NULL;
}

/* Returns the patches that are left, or NULL. */
static const uint8_t *
copy_rows(uint8_t *log, size_t rows, const uint8_t *distances,
    const uint8_t *masks, struct span patches)
{
	size_t distance = ROW_SIZE;

	for (size_t row = 0, at = ROW_SIZE; row < rows; row++, at += ROW_SIZE) {
		uint16_t stated;
		uint32_t mask;

		memcpy(
		    &stated, distances + row * sizeof(stated), sizeof(stated));
		memcpy(&mask, masks + row * sizeof(mask), sizeof(mask));
		distance =
		    __builtin_unpredictable(stated != 0) ? stated : distance;
		if (distance - ROW_SIZE > at - ROW_SIZE ||
		    patches.at > patches.end)
			return NULL;
		patches.at =
		    row_patch(log + at, log + at - distance, mask, patches.at);
	}
	return patches.at;
}

static inline bool
rows_unpack(const struct chunk *chunk, const uint8_t *body, uint8_t *log,
    uint8_t *scratch)
{
	struct unpacking job = {{body, body + chunk->size}, scratch,
	    chunk->codec == CODEC_ROWS_1 ? 1 : LANES};
	size_t size = chunk->log_size, rows = size / ROW_SIZE - 1,
	       rest = size % ROW_SIZE;
	const uint8_t *distances, *masks;
	struct span patches;

	if (size < ROW_SIZE ||
	    (distances = take_sparse(&job, rows * sizeof(uint16_t))) == NULL ||
	    (masks = take_sparse(&job, rows * sizeof(uint32_t))) == NULL ||
	    !take_part(&job, &patches, size) || span_size(job.body) != 0 ||
	    span_size(patches) < ROW_SIZE + rest)
		return false;
	memcpy(log, patches.at, ROW_SIZE);
	patches.at += ROW_SIZE;
	patches.end -= rest;
	memcpy(log + size - rest, patches.end, rest);
	return copy_rows(log, rows, distances, masks, patches) == patches.end;
}

#endif
