/*
 * The time and the size of each part of a log. Finding them may take unpacking
 * the part, so they are noted in the trace for all cursors to share.
 */
#ifndef READ_PARTS_H
#define READ_PARTS_H

#include "file/log_reader.h"

/* Notes a part that has been loaded, and returns its first ticks, or 0. */
uint64_t part_note(struct trace *, size_t part, const byte_vector *log);

/* The first ticks in a part, or 0 if it has none. */
uint64_t part_ticks(struct log_source *, size_t part);

uint64_t part_size(struct log_source *, size_t part);

/* The size of all the parts that start in this range of the trace's log. */
uint64_t parts_size(struct log_source *, size_t first, size_t end);

/* Whether what a stream does at this time comes before another's moment. */
static inline bool
is_before_moment(
    uint64_t ticks, uint32_t stream, const struct mt_moment *moment)
{
	return ticks != moment->ticks ? ticks < moment->ticks :
					stream < moment->stream;
}

/*
 * The part that a stream is in at a moment of its process, or SIZE_MAX if the
 * stream has not begun.
 */
size_t part_at(struct log_source *, uint32_t stream, const struct mt_moment *);

#endif
