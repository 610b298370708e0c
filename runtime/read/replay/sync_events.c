#include "replay/sync_events.h"

/* The recorder logs the time at these events only once there are threads. */
void
stream_time_sync_events(struct stream *stream, size_t first)
{
	struct batch *batch = stream->decoder->batch;
	const struct trace *trace = stream->decoder->trace;

	for (size_t i = first; i < batch->events.count; i++) {
		struct mt_event *event = &batch->events.items[i];

		if (event->kind != MT_SYNC)
			continue;
		event->time = 0;
		if (trace->about.threads > 1) {
			event->time =
			    trace_file_nanoseconds(&trace->file, stream->time);
			event->flags |= MT_HAS_TIME;
		}
	}
}

/* Returns NULL if the number does not end before `end`. */
static const uint8_t *
add_difference(const uint8_t *at, const uint8_t *end, uint64_t *total)
{
	uint64_t number = 0;

	for (unsigned shift = 0; at != NULL && at < end && shift < 64;
	    shift += 7) {
		number |= (uint64_t)(*at % 0x80) << shift;
		if (*at++ < 0x80) {
			*total += number >> 1 ^ -(number & 1);
			return at;
		}
	}
	return NULL;
}

bool
stream_read_references(struct stream *stream, const struct log_record *record)
{
	const uint8_t *at = (const uint8_t *)(record + 1);
	const uint8_t *end = at + record->size;
	struct mt_event event = {.kind = MT_REFERENCE};

	while (at != end) {
		at = add_difference(
		    add_difference(at, end, &event.address), end, &event.size);
		if (at == NULL)
			return false;
		batch_add(stream->decoder->batch, event);
	}
	return true;
}
