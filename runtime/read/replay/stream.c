#include "replay/stream.h"

#include "native/repeats.h"

void
decoder_open(struct decoder *decoder, struct trace *trace, struct batch *batch)
{
	batch->trace = decoder->trace = trace;
	decoder->batch = batch;
	decoder->death_site = 0;
	if (code_cache_serves(&decoder->cache, batch))
		return;
	output_close(&decoder->native);
	code_cache_open(&decoder->cache, batch);
}

void
decoder_close(struct decoder *decoder)
{
	output_close(&decoder->native);
	code_cache_clear(&decoder->cache);
	parking_clear(&decoder->parking);
	decoder->trace = NULL;
}

void
decoder_check_events(struct decoder *decoder)
{
	const struct batch *batch = decoder->batch;

	if (decoder->checked_events < batch->events.count)
		repeats_forget_events(&decoder->native,
		    batch->events.items + decoder->checked_events,
		    batch->events.count - decoder->checked_events);
	decoder->checked_events = batch->events.count;
}

void
decoder_forget(struct decoder *decoder)
{
	native_collect(&decoder->native, NULL);
	code_cache_forget_hits(&decoder->cache);
	decoder->last_stream = NULL;
}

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
