#include "loose.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

#include "file.h"
#include "unpack.h"

#define BODY_MAX ((size_t)4 * CHUNK_LOG_MAX)

typedef void rewriter(struct chunk *, const uint8_t *body, uint8_t *result);

static void
write_chunk(FILE *out, struct chunk chunk, const uint8_t *body)
{
	static const uint8_t padding[CHUNK_ALIGNMENT];

	chunk.frame_checksum = chunk_frame_checksum(&chunk);
	chunk.checksum = chunk_checksum(&chunk, body);
	fwrite(&chunk, sizeof(chunk), 1, out);
	fwrite(body, 1, chunk.size, out);
	fwrite(padding, 1, -chunk.size % CHUNK_ALIGNMENT, out);
}

static void
rewrite(FILE *out, const uint8_t *trace, size_t size, rewriter *change)
{
	static uint8_t result[BODY_MAX];
	struct file_header header = {.size = 0};
	struct chunk chunk;
	size_t at = MIN(size, sizeof(header));

	memcpy(&header, trace, at);
	header.size = 0;
	fwrite(&header, 1, at, out);
	while (at + sizeof(chunk) <= size) {
		const uint8_t *body = trace + at + sizeof(chunk);

		memcpy(&chunk, trace + at, sizeof(chunk));
		chunk.size = MIN(
		    chunk.size, MIN(size - at - sizeof(chunk), BODY_MAX / 2));
		at += chunk_extent(chunk.size);
		memcpy(result, body, chunk.size);
		change(&chunk, body, result);
		write_chunk(out, chunk, result);
	}
}

static void
loosen_plans(struct chunk *chunk, const uint8_t *body, uint8_t *result)
{
	if (chunk->type == CHUNK_UNIT)
		chunk->size =
		    ZSTD_decompress(result, BODY_MAX, body, chunk->size);
	if (chunk->type == CHUNK_LIVE || chunk->type == CHUNK_COUNTERS)
		while (chunk->size > chunk->settled + sizeof(uint64_t) &&
		    memcmp(result + chunk->size - sizeof(uint64_t),
			&(uint64_t){0}, sizeof(uint64_t)) == 0)
			chunk->size -= sizeof(uint64_t);
}

static void
loosen_all(struct chunk *chunk, const uint8_t *body, uint8_t *result)
{
	static uint8_t scratch[UNPACK_SCRATCH_SIZE(CHUNK_LOG_MAX)];

	loosen_plans(chunk, body, result);
	if (chunk->type == CHUNK_LOG &&
	    chunk_unpack(chunk, body, result, scratch)) {
		chunk->codec = CODEC_NONE;
		chunk->size = chunk->log_size;
	}
}

static void
seal(struct chunk *chunk, const uint8_t *body, uint8_t *result)
{
	if (chunk->type == CHUNK_UNIT)
		chunk->size =
		    ZSTD_compress(result, BODY_MAX, body, chunk->size, -5);
}

void
write_loose(FILE *out, const uint8_t *trace, size_t size, int keeps_codec)
{
	rewrite(out, trace, size, keeps_codec ? loosen_plans : loosen_all);
}

void
write_sealed(FILE *out, const uint8_t *loose, size_t size)
{
	rewrite(out, loose, size, seal);
}
