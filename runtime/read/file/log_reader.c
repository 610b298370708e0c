#include "file/log_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A smaller log is unpacked sooner than a thread is woken. */
#define AHEAD_LOG_MIN ((size_t)64 << 10)

static bool
load_finished(
    struct feed *feed, const struct piece *piece, struct unpacking *shared)
{
	if (feed->ahead.piece == piece)
		return unpacking_finish(&feed->ahead, &feed->log);
	unpacking_start(
	    shared, &feed->trace->source, piece, FEED_PADDING, false);
	return unpacking_finish(shared, &feed->log);
}

static void
read_ahead(struct feed *feed)
{
	const struct piece *piece = feed->next;

	if (feed->reads_ahead && piece < feed->last &&
	    piece->chunk.type == CHUNK_LOG &&
	    piece->chunk.log_size >= AHEAD_LOG_MIN)
		unpacking_start(&feed->ahead, &feed->trace->source, piece,
		    FEED_PADDING, true);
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
feed_advance(struct feed *feed, struct unpacking *shared)
{
	uint32_t reached = feed->sequence;

	feed->at = feed->whole = feed->end = NULL;
	while (feed->next < feed->last) {
		const struct piece *piece = feed->next++;

		if (piece->chunk.sequence <= reached)
			continue;
		if (piece->chunk.type == CHUNK_LOG ?
			load_finished(feed, piece, shared) :
			load_live(feed, piece)) {
			begin(feed, &piece->chunk);
			read_ahead(feed);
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
	unpacking_clear(&feed->ahead);
	VECTOR_CLEAR(&feed->log);
	feed->at = feed->whole = feed->end = NULL;
}
