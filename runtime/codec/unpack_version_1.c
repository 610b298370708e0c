/*
 * CODEC_ROWS_1, which the first release wrote. Each row is a copy of earlier
 * bytes, with new bytes (patches) in place of those that differ.
 *
 * A row has a uint16_t distance back to its source, or 0 for that of the row
 * before, and a uint32_t mask of its patches. The distances and then the masks
 * are each given in two parts: a bit for every byte, and the bytes that are not
 * zero. The last part has the log's first row, the patches, and any bytes after
 * the last whole row.
 */
#include "unpack_prefix.h"
#include "unpack_rows.h"

static inline const uint8_t *
patch_row(
    uint8_t *to, const uint8_t *source, uint32_t mask, const uint8_t *patches)
{
	memcpy(to, source, ROW_SIZE);
	for (; mask != 0; mask &= mask - 1)
		to[__builtin_ctz(mask)] = *patches++;
	return patches;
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
		bytes.at = patch_row(array + at, zero_row, mask, bytes.at);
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
		    patch_row(log + at, log + at - distance, mask, patches.at);
	}
	return patches.at;
}

bool
rows_unpack_version_1(const struct chunk *chunk, const uint8_t *body,
    uint8_t *log, uint8_t *scratch)
{
	struct unpacking job = {{body, body + chunk->size}, scratch, 1};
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
