/* Undoes CODEC_ROWS and CODEC_ROWS_1. The contract is chunk_unpack()'s. */
#ifndef CODEC_UNPACK_ROWS_H
#define CODEC_UNPACK_ROWS_H

#include <stdbool.h>

#include "file.h"

bool rows_unpack_portable(
    const struct chunk *, const uint8_t *body, uint8_t *log, uint8_t *scratch);
bool rows_unpack_avx2(
    const struct chunk *, const uint8_t *body, uint8_t *log, uint8_t *scratch);
bool rows_unpack_version_1(
    const struct chunk *, const uint8_t *body, uint8_t *log, uint8_t *scratch);

#endif
