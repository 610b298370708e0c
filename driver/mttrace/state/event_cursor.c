#include "state/event_cursor.h"

#include <string.h>

#include "state/extent.h"

#define BEGINNINGS (MT_WANT(MT_ENTER) | MT_WANT(MT_PUSH) | MT_WANT(MT_ALLOC))
#define ENDINGS (OBJECT_MAP_WANTS & ~BEGINNINGS)

static void
free_stacks(void *stacks)
{
	stacks_free(stacks);
}

struct cursor *
cursor_new(struct session *session, unsigned wanted)
{
	struct cursor *cursor = g_new0(struct cursor, 1);

	cursor->session = session;
	cursor->wanted = wanted | OBJECT_MAP_WANTS;
	cursor->past_stacks = g_ptr_array_new_with_free_func(free_stacks);
	return cursor;
}

void
cursor_free(struct cursor *cursor)
{
	g_clear_pointer(&cursor->objects, object_map_free);
	g_ptr_array_unref(cursor->past_stacks);
	g_free(cursor);
}

void
cursor_rewind(struct cursor *cursor)
{
	g_clear_pointer(&cursor->objects, object_map_free);
	cursor->objects = object_map_new(cursor->session->program);
	cursor->stacks = stacks_new();
	g_ptr_array_add(cursor->past_stacks, cursor->stacks);
	cursor->event = NULL;
	cursor->ordinal = 0;
	session_start(cursor->session, cursor->wanted);
}

static void
apply_if(struct cursor *cursor, unsigned kinds)
{
	if (MT_WANT(cursor->event->kind) & kinds) {
		stack_apply(cursor->stack, cursor->event);
		object_map_apply(cursor->objects, cursor->event);
	}
}

static bool
begin_span(struct cursor *cursor)
{
	cursor->event = NULL;
	if (!session_next(cursor->session, &cursor->span))
		return false;
	cursor->stack = stacks_find(cursor->stacks, cursor->span.batch);
	object_map_begin(cursor->objects, cursor->span.batch);
	cursor->event = cursor->span.events;
	return true;
}

bool
cursor_next(struct cursor *cursor)
{
	const struct span *span = &cursor->span;
	bool in_span = false;

	if (cursor->event != NULL) {
		apply_if(cursor, ENDINGS);
		in_span = ++cursor->event != span->events + span->count;
	}
	if (!in_span && !begin_span(cursor))
		return false;
	apply_if(cursor, BEGINNINGS);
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
	    .path = stack_path(cursor->stacks, cursor->stack),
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
