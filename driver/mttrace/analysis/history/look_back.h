/*
 * Searches a run backwards from a moment, a slice at a time. A search costs in
 * proportion to how far it has to go. It knows call stacks, but no objects.
 */
#ifndef ANALYSIS_HISTORY_LOOK_BACK_H
#define ANALYSIS_HISTORY_LOOK_BACK_H

#include "base/address_range.h"
#include "input/session.h"
#include "state/snapshot.h"

/* Reaches, in bytes of log. A value is seldom kept in a register for long. */
#define LOOK_NEAR (INT64_C(16) << 20)
#define LOOK_FAR INT64_MAX

struct seen_event {
	struct state *state;
	const struct mt_batch *batch;
	const struct mt_event *event;
};

struct search_back {
	struct mt_moment before; /* The search stays in this process. */
	unsigned wanted;
	int64_t reach;
	/*
	 * Is given a slice's events in order. The search ends with the first
	 * slice in which it has returned true.
	 */
	bool (*visit)(void *context, const struct seen_event *);
	void *context;
	/* Unless it is NULL, a slice that does not touch it is skipped. */
	const struct address_range *range;
};

/* Its snapshots last until session_close(), and so does it. */
struct looker *looker_new(struct session *);

bool look_back(struct looker *, const struct search_back *);

/* Returns true, for the convenience of visit(). */
static inline bool
seen_keep(const struct seen_event *seen, struct snapshot *snapshot)
{
	snapshot_take(snapshot, seen->state, seen->batch, seen->event);
	return true;
}

/* The moment after a process's last event. */
struct mt_moment process_end(const struct mt_process *);

/* The first time that an event's stream logs after it, or else UINT64_MAX. */
uint64_t looker_next_time(struct looker *, const struct snapshot *);

/* False if no event is at that moment. */
bool looker_event_at(struct looker *, struct mt_moment, struct snapshot *);

#endif
