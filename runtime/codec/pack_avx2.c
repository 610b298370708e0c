/* The packer, compiled for processors that have AVX2. */
#include "pack_rows.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#pragma clang attribute push( \
    __attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#include "row_avx2.h"

#include "match_rows.h"

uint32_t
rows_pack_avx2(struct rows_packer *packer, uint8_t *body, const uint8_t *log,
    uint32_t size)
{
	return rows_pack(packer, body, log, size);
}

#pragma clang attribute pop
#endif
