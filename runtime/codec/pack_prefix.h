/* Writes one part of a CODEC_ROWS body. It needs AVX2 and BMI2. */
#ifndef CODEC_PACK_PREFIX_H
#define CODEC_PACK_PREFIX_H

#include "rows.h"

/* Returns where the part ends. */
uint8_t *prefix_pack(uint8_t *to, const uint8_t *bytes, uint32_t count);

#endif
