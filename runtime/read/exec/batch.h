/* The batch that is being filled, and the data that its events refer to. */
#ifndef READ_BATCH_H
#define READ_BATCH_H

#include "base/event_id.h"
#include "file/trace.h"
#include "line_filter.h"

/*
 * A batch is full at these sizes. It fits in a processor's second-level cache,
 * and machine code, which is slow to stop and to resume, seldom fills one.
 */
#define BATCH_EVENTS 3072
#define BATCH_DETAIL_BYTES ((size_t)256 << 10)

/*
 * An event's `data` is its image's id or, with MT_HAS_DATA and for a mark,
 * where one of these is in `details`. `size` bytes follow it.
 */
struct detail {
	uint32_t image, size;
};

/* See mt_drop_repeats(). Both are powers of two, or else 0. */
struct repeat_geometry {
	uint32_t line, sets;
};

#define REPEAT_BYTES_MAX (32 << 10) /* Of their product. */

struct batch {
	struct mt_batch about;
	const struct program *program;
	const struct trace *trace;
	VECTOR(struct mt_event) events;
	VECTOR(uint64_t) ids; /* As long as `events`. Right with MT_WANT_IDS. */
	byte_vector details;
	unsigned wanted;
	uint64_t *tally; /* If not NULL, events are counted here instead. */
	struct repeat_geometry repeats;
	uint64_t *dropped;	/* By site. */
	const bool *is_counted; /* See mt_state_count_sites(); or NULL. */
	const struct line_filter *line_filter; /* Or NULL. */
	bool drops_empty_frames;
	uint64_t ticks;	  /* Its stream's time when it began. */
	uint64_t next_id; /* Of the next event that no step makes. */
};

/* Stores a detail, and returns the `data` of the events that use it. */
uint32_t batch_keep(struct batch *, uint32_t image, const void *, size_t size);

void batch_empty(struct batch *);
void batch_clear(struct batch *);

static inline bool
batch_wants(const struct batch *batch, enum mt_kind kind)
{
	return (batch->wanted & MT_WANT(kind)) != 0;
}

static inline void
batch_reserve(struct batch *batch, size_t count)
{
	VECTOR_RESERVE(&batch->events, count);
	VECTOR_RESERVE(&batch->ids, count);
}

/* Call this for every event, wanted or not, so that ids stay the same. */
static inline void
batch_add(struct batch *batch, struct mt_event event)
{
	uint64_t id = batch->next_id;

	batch->next_id += (id & ID_NUMBER_MAX) != ID_NUMBER_MAX;
	if (!batch_wants(batch, event.kind))
		return;
	batch_reserve(batch, batch->events.count + 1);
	batch->ids.items[batch->events.count] = id;
	batch->events.items[batch->events.count++] = event;
}

/*
 * The entry or exit at a site, but for its address, caller, time and values. In
 * code that was built without `call`, it is an MT_PUSH or MT_POP.
 */
static inline struct mt_event
frame_event(const struct image *image, const struct site *site, enum mt_how how)
{
	const struct mt_function *owner = site->about.owner;

	if ((site->flags & SITE_SILENT) != 0)
		return (struct mt_event){.site = owner->site,
		    .data = image->id,
		    .kind = site->about.kind == MT_ENTER ? MT_PUSH : MT_POP};
	return (struct mt_event){.site = site->index,
	    .data = image->id,
	    .kind = site->about.kind,
	    .flags = (owner->kinds & MT_TRACE_TIME) != 0 ? MT_HAS_TIME : 0,
	    .code = how};
}

static inline bool
batch_is_full(const struct batch *batch)
{
	return batch->events.count >= BATCH_EVENTS ||
	    batch->details.count >= BATCH_DETAIL_BYTES;
}

#endif
