/*
 * The packer's code. Include one of the row_*.h first.
 *
 * A run goes on for as long as its rows are much like their sources, which
 * takes a few instructions for each row. When a row is not, the log has taken
 * another path. The packer then looks up three places in that row (its anchors)
 * in a hash table, and starts a new run if one of them has a better source.
 * Anchors are chosen by content, so they are found again however the rows fall.
 */
#ifndef CODEC_MATCH_ROWS_H
#define CODEC_MATCH_ROWS_H

#include <assert.h>
#include <sys/param.h>

#include "pack_prefix.h"
#include "pack_rows.h"

#define HASH_FACTOR 0x9e3779b185ebca87u

/* These count bytes that differ: what a run costs, and what starts a search. */
enum { RUN_COST = 4, TOLERATED = 8 };

/*
 * A loop may have an exact source, which a tolerable one would hide. So each
 * stretch of the log starts a new run, and begins with a search.
 */
enum { STRETCH_SIZE = 256 * ROW_SIZE };

/*
 * Searching is slow, so after a stretch in which it gained little, the next few
 * tolerate more. A stretch is noise if so many of its bytes are in words that
 * differ, and is rough if so many of its searches found nothing better.
 */
enum { NOISE_SIZE = STRETCH_SIZE / 8 * 7, TOLERATED_IN_NOISE = ROW_SIZE };
enum { ROUGH_FAILURES = 80, TOLERATED_IF_ROUGH = 20, TOLERANT_STRETCHES = 7 };

/* A search starts in a row, and reads a row from each anchor in the next. */
enum { SEARCH_REACH = 3 * ROW_SIZE };

/* A source is seldom in the nearest cache, and few runs end this soon. */
enum { PREFETCH_DISTANCE = 4 * ROW_SIZE };

/* How many bytes from an anchor make up its shape. */
enum { SHAPE_SIZE = 24 };

static_assert(PACK_LOG_MAX <= RUN_DISTANCE(UINT32_MAX) + 1 &&
	STRETCH_SIZE + SEARCH_REACH <= RUN_LENGTH(UINT32_MAX),
    "a run fits in its word");

/* Of two choices, the lower number is the cheaper. */
#define CHOICE(cost, distance) ((uint64_t)(cost) << 32 | (distance))

static const uint8_t zero_row[ROW_SIZE];

struct matching {
	const uint8_t *log;
	size_t at, run_start, distance;
	uint32_t *places;
	unsigned failures; /* Of searches in this stretch. */
	/* Where the next of each goes. */
	uint32_t *runs;
	uint8_t *word_masks, *words;
};

static inline size_t
first_bit_or_0(uint32_t bits)
{
	return __builtin_ctzll(bits | UINT64_C(1) << ROW_SIZE) % ROW_SIZE;
}

/*
 * Returns a bit for each of the 64 bytes from `row + skipped`, set if the byte
 * is not zero. No load depends on `skipped`, so none has to wait for it.
 */
static inline uint64_t
find_nonzero_bytes(const uint8_t *row, size_t skipped)
{
	uint64_t first = row_differences(row, zero_row);
	uint64_t second = row_differences(row + ROW_SIZE, zero_row);
	uint64_t third = row_differences(row + 2 * ROW_SIZE, zero_row);

	return first >> skipped |
	    (second | third << ROW_SIZE) << (ROW_SIZE - skipped);
}

/* Where its zeros are tells a path, whatever the addresses along it. */
static inline uint64_t
key_of_shape(const uint8_t *row, size_t anchor, uint64_t nonzero)
{
	return (nonzero >> anchor) % (1 << SHAPE_SIZE) << 8 | row[anchor];
}

static inline uint64_t
key_of_bytes(const uint8_t *row, size_t anchor)
{
	uint64_t word;

	memcpy(&word, row + anchor, sizeof(word));
	return word;
}

static inline unsigned
count_differences(const uint8_t *row, const uint8_t *source)
{
	return __builtin_popcount(row_differences(row, source));
}

/*
 * Tries the last place that had an anchor's key, as a source for the row at
 * `at`. `anchor` counts from there. The table may hold places of an earlier
 * log, so the source is brought within bounds.
 */
static inline uint64_t
try_anchor(const struct matching *job, size_t at, size_t anchor, uint64_t key,
    uint64_t best)
{
	uint32_t *place =
	    &job->places[key * HASH_FACTOR >> (64 - ROWS_HASH_BITS)];
	size_t source = MIN(*place - anchor, at - ROW_SIZE);
	uint64_t choice = CHOICE(
	    count_differences(job->log + at, job->log + source) + RUN_COST,
	    at - source);

	*place = at + anchor;
	return __builtin_unpredictable(choice < best) ? choice : best;
}

/*
 * Returns a better distance for what follows the next `kept` bytes, or 0.
 * Values end in zeros, so a byte that follows a zero tends to start a group,
 * and makes a good anchor.
 */
static inline size_t
search(const struct matching *job, size_t kept)
{
	size_t at = job->at + kept;
	const uint8_t *row = job->log + at;
	uint64_t nonzero = find_nonzero_bytes(job->log + job->at, kept);
	uint32_t anchors = nonzero & ~(nonzero << 1 | 1);
	size_t first = first_bit_or_0(anchors);
	size_t second = first_bit_or_0(anchors & (anchors - 1));
	size_t late = first_bit_or_0(anchors & UINT32_MAX << ROW_SIZE / 2);
	uint64_t best = CHOICE(count_differences(row, row - job->distance), 0);

	best =
	    try_anchor(job, at, first, key_of_shape(row, first, nonzero), best);
	best = try_anchor(job, at, second, key_of_bytes(row, second), best);
	best =
	    try_anchor(job, at, late, key_of_shape(row, late, nonzero), best);
	return (uint32_t)best;
}

/* Adds a row of up to ROW_SIZE bytes to the run. One of no bytes is no row. */
static inline void
put_row(struct matching *job, size_t size)
{
	const uint8_t *row = job->log + job->at;
	uint8_t mask = row_subtract(job->words, row, row - job->distance, size);

	*job->word_masks = mask;
	job->word_masks += size != 0;
	job->words += ROW_WORD_SIZE * __builtin_popcount(mask);
	job->at += size;
}

static inline void
end_run(struct matching *job)
{
	*job->runs = RUN(job->distance, job->at - job->run_start);
	job->runs += job->at != job->run_start;
	job->run_start = job->at;
}

/* Returns a bit for each byte of the next row that differs from its source. */
static inline uint32_t
next_differences(const struct matching *job)
{
	const uint8_t *row = job->log + job->at;

	return row_differences(row, row - job->distance);
}

/*
 * Starts a new run in the next row, if a search finds a better source. A single
 * byte that differs is likely to be data, and two together a new path.
 */
static inline void
reconsider(struct matching *job, uint32_t differences)
{
	size_t kept = first_bit_or_0(differences & differences >> 1);
	size_t distance = search(job, kept);

	if (distance == 0) {
		job->failures++;
		return;
	}
	put_row(job, kept);
	end_run(job);
	job->distance = distance;
}

/* Searches at the start, and where more than `tolerated` bytes differ. */
static inline void
match_stretch(struct matching *job, size_t end, int tolerated)
{
	uint32_t differences = next_differences(job);

	job->failures = 0;
	while (job->at < end) {
		reconsider(job, differences);
		do {
			__builtin_prefetch(job->log + job->at - job->distance +
			    PREFETCH_DISTANCE);
			put_row(job, ROW_SIZE);
			differences = next_differences(job);
		} while (__builtin_popcount(differences) <= tolerated &&
		    job->at < end);
	}
	end_run(job);
}

/* What to tolerate after a stretch whose differing words had this size. */
static inline int
tolerance_after(const struct matching *job, size_t words_size)
{
	if (words_size > NOISE_SIZE)
		return TOLERATED_IN_NOISE;
	return job->failures > ROUGH_FAILURES ? TOLERATED_IF_ROUGH : TOLERATED;
}

static inline void
match_log(struct matching *job, size_t end)
{
	for (int tolerated = TOLERATED, tolerant = 0; job->at < end;) {
		const uint8_t *words = job->words;

		match_stretch(job, MIN(job->at + STRETCH_SIZE, end), tolerated);
		if (tolerated == TOLERATED) {
			tolerated = tolerance_after(job, job->words - words);
			tolerant = TOLERANT_STRETCHES;
		} else if (--tolerant == 0) {
			tolerated = TOLERATED;
		}
	}
}

/* Drops the zeros from the words, in place. Returns how many bytes are left. */
static size_t
drop_zeros(struct rows_packer *packer, size_t size)
{
	uint8_t *end = packer->words;

	memset(packer->words + size, 0, ROW_SIZE);
	for (size_t n = 0; n < rows_in(size); n++) {
		const uint8_t *row = packer->words + n * ROW_SIZE;
		uint32_t mask = row_differences(row, zero_row);

		packer->byte_masks[n] = mask;
		end = row_gather(end, row, mask);
	}
	return end - packer->words;
}

static uint8_t *
put_bytes(uint8_t *to, const uint8_t *bytes, size_t size)
{
	return (uint8_t *)memcpy(to, bytes, size) + size;
}

static inline uint32_t
rows_pack(struct rows_packer *packer, uint8_t *body, const uint8_t *log,
    uint32_t size)
{
	struct matching job = {log, ROW_SIZE, ROW_SIZE, ROW_SIZE,
	    packer->places, 0, packer->runs, packer->word_masks, packer->words};
	size_t words_size, differences;
	uint8_t *to = put_bytes(body, log, ROW_SIZE);

	match_log(&job, size - SEARCH_REACH);
	words_size = job.words - packer->words;
	differences = drop_zeros(packer, words_size);
	to = prefix_pack(to, &packer->of_runs, (const uint8_t *)packer->runs,
	    (job.runs - packer->runs) * sizeof(*packer->runs));
	to = prefix_pack(to, &packer->of_word_masks, packer->word_masks,
	    job.word_masks - packer->word_masks);
	to = prefix_pack(to, &packer->of_byte_masks,
	    (const uint8_t *)packer->byte_masks,
	    rows_in(words_size) * sizeof(*packer->byte_masks));
	to = prefix_pack(
	    to, &packer->of_differences, packer->words, differences);
	return put_bytes(to, log + job.at, size - job.at) - body;
}

#endif
