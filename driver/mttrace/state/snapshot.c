#include "state/snapshot.h"

#include <string.h>

#include "input/source_paths.h"
#include "state/extent.h"

/* Library code is seldom nested more deeply than this. */
#define MAX_LIBRARY_CALLS 64

uint64_t
local_serial(struct state *state, uint64_t address)
{
	struct place place;

	object_map_find(state->objects, address, &place);
	return place.object->kind == OBJECT_STACK ? place.serial : 0;
}

void
snapshot_take(struct snapshot *snapshot, struct state *state,
    const struct mt_batch *batch, const struct mt_event *event)
{
	struct mt_value value;

	*snapshot = (struct snapshot){
	    .process = batch->process,
	    .program = state->program,
	    .event = *event,
	    .id = mt_event_id(batch, event),
	    .moment = mt_moment_of(batch, event),
	    .thread = batch->thread,
	    .stream = batch->stream,
	    .path = state_context(state),
	    .depth = state->stack->depth,
	};
	if (!is_access(event))
		return;
	if (state->objects != NULL)
		snapshot->local = local_serial(state, event->address);
	if (mt_result(batch, event, &value) &&
	    value.size <= sizeof(snapshot->bytes)) {
		memcpy(snapshot->bytes, value.bytes, value.size);
		snapshot->value = value;
	}
}

void
snapshot_name(struct snapshot *snapshot, struct state *state)
{
	struct mt_event *event = &snapshot->event;
	struct place place;

	if (!is_access(event) && event->kind != MT_FREE)
		return;
	if (event->kind != MT_FREE ||
	    !object_map_find_freed(state->objects, event, &place))
		object_map_find_access(state->objects, event, &place);
	if (event->kind == MT_FREE)
		event->size = place.size;
	if (place.object->kind == OBJECT_UNKNOWN)
		return;
	snapshot->object = g_intern_string(object_brief(place.object));
	snapshot->offset = place.offset;
	if (is_access(event))
		snapshot->field = object_map_field(
		    state->objects, &place, extent_bytes(event), event->site);
}

struct snapshot
snapshot_of_ref(const struct state *state, const struct event_ref *ref,
    struct mt_event event)
{
	event.site = ref->site;
	return (struct snapshot){.process = state->process,
	    .program = state->program,
	    .event = event,
	    .id = ref->id,
	    .thread = ref->thread,
	    .path = ref->path,
	    .depth = ref->path != NULL ? ref->path->depth + 1 : 0};
}

const struct mt_position *
snapshot_own_position(const struct snapshot *snapshot)
{
	g_autoptr(GPtrArray) calls =
	    context_innermost_positions(snapshot->program, snapshot->path,
		snapshot->event.site, MAX_LIBRARY_CALLS);

	for (unsigned i = 0; i < calls->len; i++) {
		const struct mt_position *at = calls->pdata[i];

		if (at->line != 0 && !position_is_library(at))
			return at;
	}
	return snapshot_site(snapshot)->position;
}

bool
snapshot_value(const struct snapshot *snapshot, struct mt_value *value)
{
	*value = snapshot->value;
	value->bytes = snapshot->bytes;
	return value->size != 0;
}
