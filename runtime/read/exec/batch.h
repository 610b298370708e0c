/* The batch that is being filled, and the data that its events refer to. */
#ifndef READ_PARCEL_H
#define READ_PARCEL_H

#include "file/trace.h"

/* A parcel is full at these sizes, which suit a processor's cache. */
#define PARCEL_EVENTS 1024
#define PARCEL_DETAIL_BYTES ((size_t)256 << 10)

/*
 * An event's `data` is its image's id or, with MT_HAS_DATA and for a mark,
 * where one of these is in `details`. `size` bytes follow it.
 */
struct detail {
	uint32_t image, size;
};

struct parcel {
	struct mt_batch batch;
	const struct catalog *catalog;
	const struct trace *trace;
	VECTOR(struct mt_event) events;
	byte_vector details;
	unsigned wanted;
	uint64_t *tally; /* If not NULL, events are counted here instead. */
};

/* Stores a detail, and returns the `data` of the events that use it. */
uint32_t parcel_keep(
    struct parcel *, uint32_t image, const void *, size_t size);

void parcel_empty(struct parcel *);
void parcel_clear(struct parcel *);

static inline bool
parcel_wants(const struct parcel *parcel, enum mt_kind kind)
{
	return (parcel->wanted & MT_WANT(kind)) != 0;
}

static inline void
parcel_add(struct parcel *parcel, struct mt_event event)
{
	if (parcel_wants(parcel, event.kind))
		VECTOR_PUSH(&parcel->events, event);
}

static inline bool
parcel_is_full(const struct parcel *parcel)
{
	return parcel->events.count >= PARCEL_EVENTS ||
	    parcel->details.count >= PARCEL_DETAIL_BYTES;
}

#endif
