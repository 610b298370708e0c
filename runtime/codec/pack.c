#include "pack.h"

/* A shorter log is not worth the pages that a codec touches, or its tables. */
enum { SMALLEST_PACKED = 1024, SMALLEST_IN_ROWS = 16384 };

void
chunk_pack(struct packer *packer, struct packed *packed,
    const struct chunk *live, uint32_t log_size, bool has_vectors)
{
	struct chunk *chunk = &packed->chunk;
	const void *log = live + 1;
	uint32_t size = 0;

	*chunk = *live;
	if (has_vectors && log_size >= SMALLEST_IN_ROWS &&
	    log_size + ROWS_OVERREAD <= live->size) {
		chunk->codec = CODEC_ROWS;
		size = rows_pack(&packer->rows, packed->room, log, log_size);
	} else if (log_size >= SMALLEST_PACKED) {
		chunk->codec = CODEC_LZ4;
		size = LZ4_compress_fast_extState(&packer->lz4, log,
		    (char *)packed->room, log_size, log_size, 1);
	}
	packed->body = packed->room;
	if (size == 0 || size >= log_size) {
		chunk->codec = CODEC_NONE;
		size = log_size;
		packed->body = log;
	}
	chunk->type = CHUNK_LOG;
	chunk->size = size;
	chunk->log_size = log_size;
	chunk->checksum = chunk_checksum(chunk, packed->body);
}
