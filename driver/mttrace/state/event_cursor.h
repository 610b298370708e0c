/*
 * Reads a session one event at a time, with the call stack and the object map
 * kept up to date, for questions about particular events.
 */
#ifndef STATE_EVENT_CURSOR_H
#define STATE_EVENT_CURSOR_H

#include "input/session.h"
#include "state/state.h"

/* The kernel puts no other mapping so near to a process's `stack_start`. */
#define MAIN_STACK_REACH (UINT64_C(64) << 20)

struct cursor {
	struct session *session;
	struct span span;
	const struct mt_event *event;
	uint64_t ordinal; /* Names the event in every pass. From 1. */
	/* These two still hold what the event is about to leave or free. */
	struct stack *stack;
	struct object_map *objects;

	unsigned wanted;
	struct state *state;
};

/* An event, with what is needed to show it after the cursor has moved on. */
struct snapshot {
	const struct mt_process *process; /* NULL for no event. */
	const struct mt_program *program;
	struct mt_event event;
	uint64_t ordinal;
	uint32_t thread, stream;
	const struct context *path;
	size_t depth;
	uint64_t local; /* cursor_local() of an access. */

	struct mt_value value; /* Read it through snapshot_value(). */
	uint8_t bytes[64];

	/* Where the event's address is; NULL if that is not known. */
	const char *object, *field;
	uint64_t offset;
};

/* `wanted` is as for session_start(). Snapshots last until cursor_free(). */
struct cursor *cursor_new(struct session *, unsigned wanted);
void cursor_free(struct cursor *);

/* Goes to before the first event. */
void cursor_rewind(struct cursor *);

/* Returns false at the end. */
bool cursor_next(struct cursor *);

/* Goes to the next event of the snapshot's stream, unless that is past it. */
bool cursor_approach(struct cursor *, const struct snapshot *);

static inline bool
cursor_passes(const struct cursor *cursor)
{
	return cursor->span.passes[cursor->event->site];
}

static inline const struct mt_site *
cursor_site(const struct cursor *cursor)
{
	return cursor->session->program->sites[cursor->event->site];
}

/* The serial of the stack variable at an address, or 0. */
uint64_t cursor_local(struct cursor *, uint64_t address);

/* Notes the current event, but for its object, which takes longer. */
void cursor_snapshot(struct cursor *, struct snapshot *);

/* The same, with the object. A free gets the size of its block. */
void cursor_snapshot_object(struct cursor *, struct snapshot *);

static inline const struct mt_site *
snapshot_site(const struct snapshot *snapshot)
{
	return snapshot->program->sites[snapshot->event.site];
}

/* False if no value was recorded, or it was too wide to keep. */
bool snapshot_value(const struct snapshot *, struct mt_value *);

#endif
