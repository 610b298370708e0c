#include "pack.h"

/* A shorter log is not worth the pages that the packer touches. */
enum { SMALLEST_PACKED = 1024 };

static uint32_t
pack_rows(struct packer *packer, uint8_t *body, const uint8_t *log,
    uint32_t size, bool has_vectors)
{
#ifdef __x86_64__
	if (has_vectors)
		return rows_pack_avx2(&packer->rows, body, log, size);
#endif
	(void)has_vectors;
	return rows_pack_portable(&packer->rows, body, log, size);
}

void
chunk_pack(struct packer *packer, struct packed *packed,
    const struct chunk *live, uint32_t log_size, bool has_vectors)
{
	struct chunk *chunk = &packed->chunk;
	const void *log = live + 1;
	uint32_t size = log_size;

	*chunk = *live;
	if (log_size >= SMALLEST_PACKED)
		size =
		    pack_rows(packer, packed->room, log, log_size, has_vectors);
	chunk->type = CHUNK_LOG;
	chunk->codec = size < log_size ? CODEC_ROWS : CODEC_NONE;
	chunk->size = size < log_size ? size : log_size;
	chunk->log_size = log_size;
	packed->body = size < log_size ? packed->room : log;
	chunk->checksum = chunk_checksum(chunk, packed->body);
}
