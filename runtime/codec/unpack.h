/* Undoes the recorder's codecs. */
#ifndef CODEC_UNPACK_H
#define CODEC_UNPACK_H

#include <stdbool.h>

#include "file.h"

/* The scratch memory that a log of this size needs. */
#define UNPACK_SCRATCH_SIZE(log_size) ((size_t)(log_size) * 3 + 512)

/*
 * Fills `log` with the chunk's `log_size` bytes. Returns false if the body is
 * not a log of that size. The body is not trusted.
 */
bool chunk_unpack(
    const struct chunk *, const void *body, uint8_t *log, uint8_t *scratch);

#endif
