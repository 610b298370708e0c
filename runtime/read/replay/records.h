/* The records that the recorder puts between groups. */
#ifndef READ_RECORDS_H
#define READ_RECORDS_H

#include "replay/stream.h"

/* Reads the one that is next. Returns false if it makes no sense. */
bool stream_read_control(struct stream *);

/* Leaves the pending dynamic exit for `group`. False if it cannot go there. */
bool stream_take_way(struct stream *, uint32_t group);

/* The ticks of the first record in the log that has any, or 0. */
uint64_t log_first_ticks(const uint8_t *at, const uint8_t *end);

/* The size of a record with all that follows it but live values, or 0. */
size_t record_size(const uint8_t *at);

#endif
