#include "feed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "unpack.h"

static bool
load_finished(struct feed *feed, const struct piece *piece, byte_vector *packed)
{
	const struct chunk *chunk = &piece->chunk;

	if (chunk->log_size > CHUNK_LOG_MAX ||
	    chunk->size > 2 * CHUNK_LOG_MAX ||
	    !source_read_body(
		&feed->trace->source, piece->offset, chunk, packed) ||
	    chunk_checksum(chunk, packed->items) != chunk->checksum)
		return false;
	VECTOR_RESERVE(&feed->log, chunk->log_size + FEED_PADDING);
	feed->log.count = chunk->log_size;
	VECTOR_RESERVE(
	    packed, chunk->size + UNPACK_SCRATCH_SIZE(chunk->log_size));
	return chunk_unpack(
	    chunk, packed->items, feed->log.items, packed->items + chunk->size);
}

/* A process that is still running may have reused the buffer by now. */
static bool
load_live(struct feed *feed, const struct piece *piece)
{
	const struct source *source = &feed->trace->source;
	struct chunk now;

	if (piece->chunk.size > CHUNK_LOG_MAX)
		return false;
	source_read_body(source, piece->offset, &piece->chunk, &feed->log);
	if (source_read(source, piece->offset, &now, sizeof(now)) !=
		sizeof(now) ||
	    now.id != piece->chunk.id || now.sequence != piece->chunk.sequence)
		return false;
	while (feed->log.count > piece->chunk.settled &&
	    feed->log.items[feed->log.count - 1] == 0)
		feed->log.count--;
	VECTOR_RESERVE(&feed->log, feed->log.count + FEED_PADDING);
	return true;
}

static void
begin(struct feed *feed, const struct chunk *chunk)
{
	size_t size = feed->log.count;
	size_t settled = MIN(chunk->settled, size);

	memset(feed->log.items + size, 0, FEED_PADDING);
	feed->at = feed->log.items;
	feed->end = feed->at + size;
	/* A group is whole once the next one has begun. */
	feed->whole = feed->at + (size > settled ? size - 1 : settled);
	feed->sequence = chunk->sequence;
}

enum feed_result
feed_advance(struct feed *feed, byte_vector *packed)
{
	uint32_t reached = feed->sequence;

	feed->at = feed->whole = feed->end = NULL;
	while (feed->next < feed->last) {
		const struct piece *piece = feed->next++;

		if (piece->chunk.sequence <= reached)
			continue;
		if (piece->chunk.type == CHUNK_LOG ?
			load_finished(feed, piece, packed) :
			load_live(feed, piece)) {
			begin(feed, &piece->chunk);
			return feed->sequence == reached + 1 ? FEED_CONTINUES :
							       FEED_SKIPPED;
		}
		/* The buffer that it was made from may still be there. */
		if (feed->next == feed->last ||
		    feed->next->chunk.sequence != piece->chunk.sequence)
			trace_note_damage(feed->trace);
	}
	return FEED_ENDED;
}

void
feed_clear(struct feed *feed)
{
	VECTOR_CLEAR(&feed->log);
	feed->at = feed->whole = feed->end = NULL;
}
