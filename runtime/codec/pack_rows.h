/* Writes a log as CODEC_ROWS. */
#ifndef CODEC_PACK_ROWS_H
#define CODEC_PACK_ROWS_H

#include "rows.h"

#define PACK_LOG_MAX (256 * 1024)
#define PACK_BODY_MAX (PACK_LOG_MAX + PACK_LOG_MAX / 2)

#define ROWS_HASH_BITS 12

/* Working memory, which starts as zeros. Each array has room to spare. */
struct rows_packer {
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
