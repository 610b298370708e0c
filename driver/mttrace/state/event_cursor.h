/*
 * Reads a session one event at a time, with the call stack and the object map
 * kept up to date, for questions about particular events.
 */
#ifndef STATE_EVENT_CURSOR_H
#define STATE_EVENT_CURSOR_H

#include "input/session.h"
#include "state/snapshot.h"

struct cursor {
	struct session *session;
	struct span span;
	const struct mt_event *event;
	uint64_t ordinal; /* Counts the events since the last rewind. */
	/* These two still hold what the event is about to leave or free. */
	struct stack *stack;
	struct object_map *objects;

	unsigned wanted;
	struct state *state;
};

/* `wanted` is as for session_start(). Snapshots last until cursor_free(). */
struct cursor *cursor_new(struct session *, unsigned wanted);
void cursor_free(struct cursor *);

/*
 * Goes to before the first event. Up to `from`, it then gives only the events
 * that the state needs, and none of them passes.
 */
void cursor_rewind(struct cursor *, struct mt_moment from);

/* Returns false at the end. */
bool cursor_next(struct cursor *);

static inline bool
cursor_passes(const struct cursor *cursor)
{
	return cursor->span.passes[cursor->event->site];
}

/* Notes the current event and its object. A free gets the size of its block. */
void cursor_snapshot(struct cursor *, struct snapshot *);

#endif
