/* The unpacker, compiled for processors that have AVX2. */
#include "unpack_rows.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#pragma clang attribute push( \
    __attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#include "row_avx2.h"

#include "copy_rows.h"

bool
rows_unpack_avx2(const struct chunk *chunk, const uint8_t *body, uint8_t *log,
    uint8_t *scratch)
{
	return rows_unpack(chunk, body, log, scratch);
}

#pragma clang attribute pop
#endif
