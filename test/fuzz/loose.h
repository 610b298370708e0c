/*
 * A loose trace has its plans and logs uncompressed and no checksums, so that a
 * changed byte gets past those and reaches the code that interprets it.
 */
#ifndef FUZZ_LOOSE_H
#define FUZZ_LOOSE_H

#include <stdint.h>
#include <stdio.h>

/* Logs stay packed if `keeps_codec`, so that the codecs are tried as well. */
void write_loose(FILE *, const uint8_t *trace, size_t size, int keeps_codec);
void write_sealed(FILE *, const uint8_t *loose, size_t size);

#endif
