#include "codec.h"

#include <lz4.h>

#include "sys.h"

/* Less than this is not worth the pages that a codec would touch. */
enum { SMALLEST_PACKED = 1024 };

struct codec_memory {
	LZ4_stream_t lz4;
	char body[CODEC_LOG_MAX];
};

struct packed
codec_pack(struct codec *codec, const struct chunk *live, uint32_t log_size)
{
	struct packed packed = {.chunk = *live, .body = live + 1};
	int size = 0;

	packed.chunk.type = CHUNK_LOG;
	packed.chunk.size = packed.chunk.log_size = log_size;
	if (log_size >= SMALLEST_PACKED && codec->memory == NULL)
		codec->memory = sys_map(sizeof(*codec->memory));
	if (log_size >= SMALLEST_PACKED && codec->memory != NULL)
		size = LZ4_compress_fast_extState(&codec->memory->lz4,
		    packed.body, codec->memory->body, log_size, log_size, 1);
	if (size > 0) {
		packed.chunk.codec = CODEC_LZ4;
		packed.chunk.size = size;
		packed.body = codec->memory->body;
	}
	packed.chunk.checksum = chunk_checksum(&packed.chunk, packed.body);
	return packed;
}
