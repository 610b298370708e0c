#include "state/event_cursor.h"

#include <string.h>

#include "state/extent.h"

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
cursor_rewind(struct cursor *cursor)
{
	struct session *session = cursor->session;

	cursor->state = state_new(session->program, STATE_OBJECTS);
	session_own(session, cursor->state, (GDestroyNotify)state_free);
	cursor->objects = cursor->state->objects;
	cursor->event = NULL;
	cursor->ordinal = 0;
	session_start(session, cursor->wanted | state_wanted(cursor->state));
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

bool
cursor_approach(struct cursor *cursor, const struct snapshot *goal)
{
	while (cursor_next(cursor) && cursor->ordinal < goal->ordinal)
		if (cursor->span.batch->stream == goal->stream &&
		    cursor->span.batch->process == goal->process)
			return true;
	return false;
}

uint64_t
cursor_local(struct cursor *cursor, uint64_t address)
{
	struct place place;

	object_map_find(cursor->objects, address, &place);
	return place.object->kind == OBJECT_STACK ? place.serial : 0;
}

void
cursor_snapshot(struct cursor *cursor, struct snapshot *snapshot)
{
	const struct mt_batch *batch = cursor->span.batch;
	struct mt_value value;

	*snapshot = (struct snapshot){
	    .process = batch->process,
	    .program = cursor->session->program,
	    .event = *cursor->event,
	    .ordinal = cursor->ordinal,
	    .thread = batch->thread,
	    .stream = batch->stream,
	    .path = state_context(cursor->state),
	    .depth = cursor->stack->depth,
	};
	if (!is_access(cursor->event))
		return;
	snapshot->local = cursor_local(cursor, cursor->event->address);
	if (mt_result(batch, cursor->event, &value) &&
	    value.size <= sizeof(snapshot->bytes)) {
		memcpy(snapshot->bytes, value.bytes, value.size);
		snapshot->value = value;
	}
}

void
cursor_snapshot_object(struct cursor *cursor, struct snapshot *snapshot)
{
	const struct mt_event *event = cursor->event;
	struct place place;

	cursor_snapshot(cursor, snapshot);
	if (!is_access(event) && event->kind != MT_FREE)
		return;
	object_map_find_access(cursor->objects, event, &place);
	if (event->kind == MT_FREE)
		snapshot->event.size = place.size;
	if (place.object->kind == OBJECT_UNKNOWN)
		return;
	snapshot->object = g_intern_string(object_brief(place.object));
	snapshot->offset = place.offset;
	if (is_access(event))
		snapshot->field = object_map_field(
		    cursor->objects, &place, extent_bytes(event), event->site);
}

bool
snapshot_value(const struct snapshot *snapshot, struct mt_value *value)
{
	*value = snapshot->value;
	value->bytes = snapshot->bytes;
	return value->size != 0;
}
