/* Finishes the events that the checks of threads and of leaks rely on. */
#ifndef READ_SYNC_EVENTS_H
#define READ_SYNC_EVENTS_H

#include "log.h"
#include "replay/stream.h"

/* Gives the stream's time to the batch's MT_SYNC events from `first` on. */
void stream_time_sync_events(struct stream *, size_t first);

/* Returns false if the record makes no sense. */
bool stream_read_references(struct stream *, const struct log_record *);

#endif
