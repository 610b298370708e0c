/* Writes a log as CODEC_ROWS. */
#ifndef CODEC_PACK_ROWS_H
#define CODEC_PACK_ROWS_H

#include "prefix.h"
#include "rows.h"

#define PACK_LOG_MAX (256 * 1024)
#define PACK_BODY_MAX (PACK_LOG_MAX + PACK_LOG_MAX / 2)

#define ROWS_HASH_BITS 12

/* The prefix code that was chosen for one kind of part. */
struct code {
	uint64_t bits[CODE_VALUES];
	uint8_t lengths[CODE_VALUES];
	uint8_t stated_lengths[CODE_LENGTHS_SIZE];
	bool is_worthwhile;
	uint32_t reuses; /* How many more parts it may serve. */
};

/* Working memory, which starts as zeros. Each array has room to spare. */
struct rows_packer {
	struct code of_runs, of_word_masks, of_byte_masks, of_differences;
	uint32_t places[1 << ROWS_HASH_BITS];
	uint32_t runs[RUNS_MAX(PACK_LOG_MAX) + 1];
	uint8_t word_masks[ROWS_MAX(PACK_LOG_MAX) + 1];
	uint32_t byte_masks[WORD_BYTES_MAX(PACK_LOG_MAX) / ROW_SIZE + 1];
	_Alignas(
	    ROW_SIZE) uint8_t words[WORD_BYTES_MAX(PACK_LOG_MAX) + ROW_SIZE];
};

/*
 * These return the body's size, and give the same body. The log must have at
 * least four rows. If it changes meanwhile, the body is nonsense, but no harm
 * is done.
 */
uint32_t rows_pack_portable(
    struct rows_packer *, uint8_t *body, const uint8_t *log, uint32_t size);
uint32_t rows_pack_avx2(
    struct rows_packer *, uint8_t *body, const uint8_t *log, uint32_t size);

#endif
