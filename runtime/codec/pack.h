/* Compresses a part of a log into a chunk that is ready to be written. */
#ifndef CODEC_PACK_H
#define CODEC_PACK_H

#include "file.h"
#include "pack_rows.h"

/* Working memory, which starts as zeros. */
struct packer {
	struct rows_packer rows;
};

struct packed {
	struct chunk chunk;
	const void *body; /* In `room`, unless the log is stored as it is. */
	uint8_t room[PACK_BODY_MAX];
};

/*
 * Packs the first `log_size` bytes of a CHUNK_LIVE. `has_vectors` says that the
 * processor can run rows_pack_avx2().
 */
void chunk_pack(struct packer *, struct packed *, const struct chunk *live,
    uint32_t log_size, bool has_vectors);

#endif
