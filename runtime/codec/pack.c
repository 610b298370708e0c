#include "pack.h"

#include <lz4.h>

#include "arch/x86_64.h"
#include "base/sys.h"

/* Less is not worth the pages that a codec touches, or the tables of codes. */
enum { SMALLEST_PACKED = 1024, SMALLEST_IN_ROWS = 16384 };

struct codec_memory {
	LZ4_stream_t lz4;
	uint8_t body[CODEC_BODY_MAX];
	struct patcher patcher;
};

bool
codec_reserve(struct codec *codec)
{
	if (codec->memory == NULL)
		codec->memory = sys_map(sizeof(*codec->memory));
	return codec->memory != NULL;
}

static void
compress(struct codec_memory *memory, uint8_t *room, struct packed *packed)
{
	uint32_t log_size = packed->chunk.log_size, size;
	bool in_rows = log_size >= SMALLEST_IN_ROWS &&
	    log_size + PATCHES_OVERREAD <= packed->chunk.size && cpu_has_avx2();

	if (in_rows)
		size = patches_pack(
		    &memory->patcher, room, packed->body, log_size);
	else
		size = LZ4_compress_fast_extState(&memory->lz4, packed->body,
		    (char *)room, log_size, log_size, 1);
	if (size == 0 || size >= log_size)
		return;
	packed->chunk.codec = in_rows ? CODEC_ROWS : CODEC_LZ4;
	packed->chunk.size = size;
	packed->body = room;
}

struct packed
codec_pack(struct codec *codec, uint8_t *room, const struct chunk *live,
    uint32_t log_size)
{
	struct packed packed = {.chunk = *live, .body = live + 1};

	packed.chunk.type = CHUNK_LOG;
	packed.chunk.log_size = log_size;
	if (log_size >= SMALLEST_PACKED && codec_reserve(codec))
		compress(codec->memory,
		    room != NULL ? room : codec->memory->body, &packed);
	if (packed.chunk.codec == CODEC_NONE)
		packed.chunk.size = log_size;
	packed.chunk.checksum = chunk_checksum(&packed.chunk, packed.body);
	return packed;
}
