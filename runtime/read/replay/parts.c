#include "replay/parts.h"

#include <sys/param.h>

#include "replay/records.h"

uint64_t
part_note(struct trace *trace, size_t part, const byte_vector *log)
{
	struct part_notes *notes = &trace->notes[part];
	uint64_t ticks = log_first_ticks(log->items, log->items + log->count);

	notes->ticks = ticks;
	notes->size = log->count;
	notes->is_known = true;
	return ticks;
}

static const struct part_notes *
notes_of(struct log_source *source, size_t part)
{
	struct part_notes *notes = &source->trace->notes[part];

	if (notes->is_known)
		return notes;
	if (log_source_peek(source, part))
		part_note(source->trace, part, &source->spare);
	notes->is_known = true;
	return notes;
}

uint64_t
part_ticks(struct log_source *source, size_t part)
{
	return notes_of(source, part)->ticks;
}

uint64_t
part_size(struct log_source *source, size_t part)
{
	const struct chunk *chunk = &source->trace->log.items[part].chunk;

	return chunk->type == CHUNK_LOG ? MIN(chunk->log_size, CHUNK_LOG_MAX) :
					  notes_of(source, part)->size;
}

uint64_t
parts_size(struct log_source *source, size_t first, size_t end)
{
	uint64_t size = 0;

	for (size_t part = first; part < end;
	    part = trace_next_part(source->trace, part))
		size += part_size(source, part);
	return size;
}

/* A part with no ticks of its own goes on at the time of the one before. */
static size_t
timed_part(struct log_source *source, size_t first, size_t index)
{
	size_t part = trace_part_of(source->trace, index);

	while (part > first && part_ticks(source, part) == 0)
		part = trace_part_of(source->trace, part - 1);
	return part;
}

size_t
part_at(
    struct log_source *source, uint32_t stream, const struct mt_moment *moment)
{
	const struct stream_parts *parts =
	    &source->trace->streams.items[stream];
	size_t low = parts->first, high = parts->end;

	if (moment->stream == stream && moment->id != 0)
		return trace_part_of(source->trace,
		    MAX(MIN(id_part(moment->id), high - 1), low));
	if (!is_before_moment(part_ticks(source, low), stream, moment))
		return SIZE_MAX;
	if (moment->ticks == UINT64_MAX)
		low = high - 1;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		size_t part = timed_part(source, parts->first, middle);

		if (is_before_moment(part_ticks(source, part), stream, moment))
			low = middle;
		else
			high = middle;
	}
	return timed_part(source, parts->first, low);
}
