/* Turns a closed buffer into a chunk that is ready to append. */
#ifndef RECORD_CODEC_H
#define RECORD_CODEC_H

#include "file.h"

#define CODEC_LOG_MAX (128 * 1024)

/* It starts as zeros, and maps its memory when it first needs it. */
struct codec {
	struct codec_memory *memory;
};

/* The body is the buffer's own, or lasts until the codec's next use. */
struct packed {
	struct chunk chunk;
	const void *body;
};

struct packed codec_pack(
    struct codec *, const struct chunk *live, uint32_t log_size);

#endif
