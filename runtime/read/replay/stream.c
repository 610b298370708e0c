#include "replay/stream.h"

void
stream_init(struct stream *stream, struct decoder *decoder,
    struct log_source *source, uint32_t index)
{
	const struct stream_parts *parts =
	    &decoder->trace->streams.items[index];
	const struct chunk *first =
	    &decoder->trace->log.items[parts->first].chunk;

	*stream = (struct stream){.decoder = decoder,
	    .log = {.source = source, .next = parts->first, .last = parts->end},
	    .stack = {.batch = decoder->batch, .parking = &decoder->parking},
	    .id = first->id,
	    .thread = first->thread,
	    .index = index,
	    .stop = UINT64_MAX,
	    .is_lost = true};
}

void
stream_clear(struct stream *stream)
{
	log_reader_clear(&stream->log);
	stack_clear(&stream->stack);
}

void
stream_add_gap(struct stream *stream, enum mt_why why)
{
	stack_forget(&stream->stack);
	batch_add(stream->decoder->batch,
	    (struct mt_event){.kind = MT_GAP, .code = why});
	stream->dynamic = NULL;
	stream->is_lost = true;
}
