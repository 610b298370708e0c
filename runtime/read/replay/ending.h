/* How a stream ends: inside a group, at a signal, or with frames left open. */
#ifndef READ_ENDING_H
#define READ_ENDING_H

#include "replay/stream.h"

/* Runs as much as may have happened of a group that was never finished. */
void stream_run_unfinished(
    struct stream *, const struct path *, const uint8_t *group);

/* Whether the signal that killed the process struck this stream. */
bool stream_was_struck(const struct stream *);

/* Adds the events that come after the last of its log. */
void stream_finish(struct stream *);

/* Adds the signal that killed the process. */
void decoder_add_signal(struct decoder *);

#endif
