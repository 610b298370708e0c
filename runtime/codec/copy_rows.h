/*
 * The unpacker's code. Include one of the row_*.h first.
 *
 * The masks are counted before they are used. Each part is then known to be as
 * long as the one before it implies, and the inner loops need no checks.
 */
#ifndef CODEC_COPY_ROWS_H
#define CODEC_COPY_ROWS_H

#include "unpack_prefix.h"
#include "unpack_rows.h"

/* Zeros follow the span. */
static size_t
count_bits(struct span span)
{
	size_t count = 0;

	for (uint64_t word; span.at < span.end; span.at += sizeof(word)) {
		memcpy(&word, span.at, sizeof(word));
		count += __builtin_popcountll(word);
	}
	return count;
}

/* Takes the two parts that give `size` bytes of words. NULL if they are bad. */
static const uint8_t *
take_words(struct unpacking *job, size_t size)
{
	size_t rows = rows_in(size), masks_size = rows * sizeof(uint32_t);
	uint8_t *words = take_scratch(job, rows * ROW_SIZE);
	struct span masks, bytes;

	if (!take_part(job, &masks, masks_size) ||
	    span_size(masks) != masks_size || !take_part(job, &bytes, size) ||
	    span_size(bytes) != count_bits(masks))
		return NULL;
	for (size_t n = 0; n < rows; n++) {
		uint32_t mask;

		memcpy(&mask, masks.at + n * sizeof(mask), sizeof(mask));
		bytes.at = row_spread(words + n * ROW_SIZE, mask, bytes.at);
	}
	return words;
}

/*
 * Fills the log from its second row up to `end`. A run's last row is written
 * whole, and what follows overwrites the excess.
 */
static bool
copy_runs(uint8_t *log, size_t end, struct span runs, struct span masks,
    const uint8_t *words)
{
	size_t at = ROW_SIZE;

	for (uint32_t run; span_size(runs) >= sizeof(run);
	    runs.at += sizeof(run)) {
		memcpy(&run, runs.at, sizeof(run));
		size_t distance = RUN_DISTANCE(run), length = RUN_LENGTH(run);

		if (!is_distance(distance, at) || length > end - at ||
		    rows_in(length) > span_size(masks))
			return false;
		for (uint8_t *row = log + at; row < log + at + length;
		    row += ROW_SIZE)
			words =
			    row_add(row, row - distance, *masks.at++, words);
		at += length;
	}
	return at == end;
}

static inline bool
rows_unpack(const struct chunk *chunk, const uint8_t *body, uint8_t *log,
    uint8_t *scratch)
{
	size_t size = chunk->log_size, words_size, rest;
	struct unpacking job = {{body, body + chunk->size}, scratch, LANES};
	struct span runs, masks;
	const uint8_t *words;

	if (MIN(size, chunk->size) < ROW_SIZE)
		return false;
	memcpy(log, body, ROW_SIZE);
	job.body.at += ROW_SIZE;
	if (!take_part(&job, &runs, RUNS_MAX(size) * sizeof(uint32_t)) ||
	    !take_part(&job, &masks, ROWS_MAX(size)) ||
	    (words_size = ROW_WORD_SIZE * count_bits(masks)) >
		WORD_BYTES_MAX(size) ||
	    (words = take_words(&job, words_size)) == NULL)
		return false;
	rest = span_size(job.body);
	if (rest < ROW_SIZE || rest > size - ROW_SIZE ||
	    !copy_runs(log, size - rest, runs, masks, words))
		return false;
	memcpy(log + size - rest, job.body.at, rest);
	return true;
}

#endif
