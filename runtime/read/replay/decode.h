/* Takes a stream through its log, one group or record at a time. */
#ifndef READ_DECODE_H
#define READ_DECODE_H

#include "replay/stream.h"

/*
 * Adds events to the batch until that is full, the stream's time passes
 * `horizon`, it comes to its `stop`, or it turns to a new part. It may set
 * `has_ended`.
 */
void stream_decode(struct stream *, uint64_t horizon);

/* Loads the next part, once all of this one is read. False if there is none. */
bool stream_load_part(struct stream *);

/* Whether the loaded part has more to read. */
static inline bool
stream_has_item(const struct stream *stream)
{
	return stream->log.at != stream->log.end || stream->log.follows_gap;
}

/* Reads the next item, and perhaps some groups that follow it. */
void stream_read_item(struct stream *);

#endif
