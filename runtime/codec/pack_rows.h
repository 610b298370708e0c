/* Writes a log as CODEC_ROWS. It needs AVX2, BMI1, BMI2 and POPCNT. */
#ifndef RECORD_PATCHES_H
#define RECORD_PATCHES_H

#include "rows.h"

#define PATCHES_LOG_MAX (256 * 1024)
#define PATCHES_BODY_MAX (PATCHES_LOG_MAX + PATCHES_LOG_MAX / 4)

/* So many bytes after the log are read, but make no difference. */
#define PATCHES_OVERREAD ROW_SIZE

#define PATCHES_HASH_BITS 12
#define PATCHES_ROWS_MAX (PATCHES_LOG_MAX / ROW_SIZE + ROW_SIZE)

/* It starts as zeros. */
struct patcher {
	uint64_t shuffles[256];
	uint16_t places[1 << PATCHES_HASH_BITS];
	uint16_t distances[PATCHES_ROWS_MAX];
	uint32_t masks[PATCHES_ROWS_MAX];
	uint32_t bits[PATCHES_ROWS_MAX / 8];
	uint8_t bytes[PATCHES_ROWS_MAX * sizeof(uint32_t)];
	uint8_t patches[PATCHES_LOG_MAX + ROW_SIZE];
};

/*
 * Returns the body's size. The log must have at least a row. If it changes
 * meanwhile, the body is nonsense, but no harm is done.
 */
uint32_t patches_pack(
    struct patcher *, uint8_t *body, const uint8_t *log, uint32_t size);

#endif
