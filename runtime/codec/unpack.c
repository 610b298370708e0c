#include "unpack.h"

#include <lz4.h>
#include <string.h>

#include "unpack_rows.h"

static bool
unpack_rows(
    const struct chunk *chunk, const void *body, uint8_t *log, uint8_t *scratch)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return rows_unpack_avx2(chunk, body, log, scratch);
#endif
	return rows_unpack_portable(chunk, body, log, scratch);
}

bool
chunk_unpack(
    const struct chunk *chunk, const void *body, uint8_t *log, uint8_t *scratch)
{
	switch (chunk->codec) {
	case CODEC_NONE:
		if (chunk->size == chunk->log_size)
			memcpy(log, body, chunk->size);
		return chunk->size == chunk->log_size;
	case CODEC_LZ4:
		return LZ4_decompress_safe(body, (char *)log, chunk->size,
			   chunk->log_size) == (int64_t)chunk->log_size;
	case CODEC_ROWS_1:
		return rows_unpack_version_1(chunk, body, log, scratch);
	case CODEC_ROWS:
		return unpack_rows(chunk, body, log, scratch);
	default:
		return false;
	}
}
