/* Writes a log as CODEC_ROWS. */
#ifndef CODEC_PACK_ROWS_H
#define CODEC_PACK_ROWS_H

#include "rows.h"

#define PACK_LOG_MAX (256 * 1024)
#define PACK_BODY_MAX (PACK_LOG_MAX + PACK_LOG_MAX / 4)

/* This many bytes after the log are read, but do not affect the result. */
#define ROWS_OVERREAD ROW_SIZE

#define ROWS_HASH_BITS 12
#define ROWS_MAX (PACK_LOG_MAX / ROW_SIZE + ROW_SIZE)

/* Working memory, which starts as zeros. */
struct rows_packer {
	uint16_t places[1 << ROWS_HASH_BITS];
	uint16_t distances[ROWS_MAX];
	uint32_t masks[ROWS_MAX];
	uint32_t bits[ROWS_MAX / 8];
	uint8_t bytes[ROWS_MAX * sizeof(uint32_t)];
	uint8_t patches[PACK_LOG_MAX + ROW_SIZE];
};

/*
 * These return the body's size, and give the same body. The log must have at
 * least a row. If it changes meanwhile, the body is nonsense, but no harm is
 * done.
 */
uint32_t rows_pack_portable(
    struct rows_packer *, uint8_t *body, const uint8_t *log, uint32_t size);
uint32_t rows_pack_avx2(
    struct rows_packer *, uint8_t *body, const uint8_t *log, uint32_t size);

#endif
