/* The records that the recorder puts between groups. */
#ifndef READ_CONTROL_H
#define READ_CONTROL_H

#include "replay/stream.h"

/* Reads the one that is next. Returns false if it makes no sense. */
bool stream_read_control(struct stream *);

/* Leaves the pending dynamic exit for `group`. False if it cannot go there. */
bool stream_take_way(struct stream *, uint32_t group);

/* The ticks of the first record in the feed that has any, or 0. */
uint64_t feed_first_ticks(const struct feed *);

#endif
