/* Events that are kept after the replay has moved on, so as to be shown. */
#ifndef STATE_SNAPSHOT_H
#define STATE_SNAPSHOT_H

#include "state/state.h"

/* The kernel puts no other mapping so near to a process's `stack_start`. */
#define MAIN_STACK_REACH (UINT64_C(64) << 20)

/* The least that identifies an event, for those who must keep many. */
struct event_ref {
	uint64_t id; /* 0 if it is not known. */
	const struct context *path;
	uint32_t site, thread;
};

struct snapshot {
	const struct mt_process *process; /* NULL for no event. */
	const struct mt_program *program;
	struct mt_event event;
	uint64_t id;	  /* For mt_event_name(); 0 if it is not known. */
	uint64_t ordinal; /* Its place in one pass, if its taker counts. */
	struct mt_moment moment; /* Only from snapshot_take(). */
	uint32_t thread, stream;
	const struct context *path;
	size_t depth;
	uint64_t local; /* For an access, local_serial() of its address. */

	struct mt_value value; /* Read it through snapshot_value(). */
	uint8_t bytes[64];

	/* Where the event's address is; NULL if that is not known. */
	const char *object, *field;
	uint64_t offset;
};

/* These two need a pass that was started with MT_WANT_IDS. */
static inline struct event_ref
event_ref_take(struct state *state, const struct mt_batch *batch,
    const struct mt_event *event)
{
	return (struct event_ref){mt_event_id(batch, event),
	    state_context(state), event->site, batch->thread};
}

/* Leaves out the object, which takes longer to find. */
void snapshot_take(struct snapshot *, struct state *, const struct mt_batch *,
    const struct mt_event *);

/* Adds the object, in the state of its moment. A free gets its block's size. */
void snapshot_name(struct snapshot *, struct state *);

/* An earlier event of the current process. The site is taken from `ref`. */
struct snapshot snapshot_of_ref(
    const struct state *, const struct event_ref *ref, struct mt_event);

/* The serial of the stack variable at an address, or 0. */
uint64_t local_serial(struct state *, uint64_t address);

static inline const struct mt_site *
snapshot_site(const struct snapshot *snapshot)
{
	return snapshot->program->sites[snapshot->event.site];
}

/* The innermost line of its stack that is not in a system header, if any. */
const struct mt_position *snapshot_own_position(const struct snapshot *);

/* False if no value was recorded, or it was too wide to keep. */
bool snapshot_value(const struct snapshot *, struct mt_value *);

#endif
