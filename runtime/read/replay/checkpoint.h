/*
 * A checkpoint is a stream's state between two parts. It has no slots, because
 * each frame restarts before it runs in a new part. It does not depend on the
 * kinds being read, so all cursors share the ones that the trace keeps.
 */
#ifndef READ_CHECKPOINT_H
#define READ_CHECKPOINT_H

#include "replay/stream.h"

struct saved_frame {
	struct frame frame; /* Without its route, which is a cursor's own. */
	uint32_t group;	    /* Of that route, or PLAN_NONE. */
	uint64_t coroutine; /* The token of the parked one that it is in. */
};

struct checkpoint {
	size_t part; /* The one that comes next. */
	uint64_t time, token, ticks;
	uint32_t sequence;
	uint32_t dynamic_group; /* With `dynamic_tag`, unless that is 0. */
	uint8_t dynamic_tag;
	bool is_lost, is_closed;
	size_t count, parked_count; /* The stack's frames come first. */
	struct saved_frame frames[];
};

/* The stream must be between parts. The caller frees the result. */
struct checkpoint *checkpoint_take(const struct stream *);

/* Lets the trace keep a checkpoint of the stream, if it is small enough. */
void checkpoint_offer(struct stream *);

void checkpoint_restore(struct stream *, const struct checkpoint *);

/* Replaces the stream's frames by the checkpoint's first `count`. */
void checkpoint_restore_frames(
    struct stream *, const struct checkpoint *, size_t count);

#endif
