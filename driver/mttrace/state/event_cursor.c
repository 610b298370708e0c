#include "state/event_cursor.h"

struct cursor *
cursor_new(struct session *session, unsigned wanted)
{
	struct cursor *cursor = g_new0(struct cursor, 1);

	cursor->session = session;
	cursor->wanted = wanted;
	return cursor;
}

void
cursor_free(struct cursor *cursor)
{
	g_free(cursor);
}

void
cursor_rewind(struct cursor *cursor, struct mt_moment from)
{
	struct session *session = cursor->session;

	cursor->state = state_new(session->program, STATE_OBJECTS);
	session_own(session, cursor->state, state_free);
	cursor->objects = cursor->state->objects;
	cursor->event = NULL;
	cursor->ordinal = 0;
	session_start_between(session,
	    cursor->wanted | MT_WANT_IDS | state_wanted(cursor->state), from,
	    mt_end(session->reader));
}

static bool
begin_span(struct cursor *cursor)
{
	cursor->event = NULL;
	if (!session_next(cursor->session, &cursor->span))
		return false;
	state_begin(cursor->state, cursor->span.batch);
	cursor->stack = cursor->state->stack;
	cursor->event = cursor->span.events;
	return true;
}

bool
cursor_next(struct cursor *cursor)
{
	const struct span *span = &cursor->span;
	bool in_span = false;

	if (cursor->event != NULL) {
		state_after(cursor->state, cursor->event);
		in_span = ++cursor->event != span->events + span->count;
	}
	if (!in_span && !begin_span(cursor))
		return false;
	state_before(cursor->state, cursor->event);
	cursor->ordinal++;
	return true;
}

void
cursor_snapshot(struct cursor *cursor, struct snapshot *snapshot)
{
	snapshot_take(
	    snapshot, cursor->state, cursor->span.batch, cursor->event);
	snapshot->ordinal = cursor->ordinal;
	snapshot_name(snapshot, cursor->state);
}
