/* Turns a closed buffer into a chunk that is ready to append. */
#ifndef RECORD_CODEC_H
#define RECORD_CODEC_H

#include "file.h"
#include "pack_rows.h"

#define CODEC_LOG_MAX PATCHES_LOG_MAX
#define CODEC_BODY_MAX PATCHES_BODY_MAX

/* It starts as zeros, and maps its memory when it first needs it. */
struct codec {
	struct codec_memory *memory;
};

struct packed {
	struct chunk chunk;
	const void *body;
};

/* Maps it now. Returns false if there is none. */
bool codec_reserve(struct codec *);

/*
 * The body is the buffer's own, or is put in `room`. If that is NULL, it lasts
 * until the codec's next use.
 */
struct packed codec_pack(
    struct codec *, uint8_t *room, const struct chunk *live, uint32_t log_size);

#endif
