#include "replay/compiled.h"

#include <sys/param.h>

/* One run adds no more slots than this, which also bounds its machine stack. */
#define RUN_SLOTS 4096

/* With values, it takes no more log than this, which bounds its details. */
#define RUN_BYTES_WITH_VALUES 4096

/* A group of one byte may be kept for its entry, its steps and its exit. */
#define DETAIL_PER_BYTE (3 * (sizeof(struct detail) + 1))

/* A computed value takes no bytes of the log. */
#define DETAIL_PER_EVENT (sizeof(struct detail) + sizeof(uint64_t))

bool
stream_can_run_compiled(struct stream *stream, struct path *path)
{
	struct decoder *decoder = stream->decoder;

	if (path->hits < path->hot_hits)
		return false;
	if (path->native.steps == 0)
		native_compile(&decoder->native, &decoder->cache, path, NULL);
	return path->native.steps != 0 &&
	    stream->limit - stream->log.at > UNCHECKED_BYTES &&
	    stack_reserve(
		&stream->stack, RUN_SLOTS + decoder->native.most_slots);
}

static void
lend_batch(struct stream *stream, struct native_state *state)
{
	struct batch *batch = stream->decoder->batch;

	batch_reserve(batch,
	    MAX(batch->events.count, BATCH_EVENTS) + UNCHECKED_EVENTS +
		TAIL_CALLS_MAX + 1);
	state->out = batch->events.items + batch->events.count;
	state->full = batch->events.items + BATCH_EVENTS;
	state->ids_bias =
	    (uintptr_t)batch->ids.items - (uintptr_t)batch->events.items / 4;
	if (batch->program->has_data && stream->decoder->cache.wanted != 0) {
		VECTOR_RESERVE(&batch->details,
		    batch->details.count +
			(RUN_BYTES_WITH_VALUES + UNCHECKED_BYTES + 1) *
			    DETAIL_PER_BYTE +
			(BATCH_EVENTS + UNCHECKED_EVENTS) * DETAIL_PER_EVENT);
		if (state->limit - state->group > RUN_BYTES_WITH_VALUES)
			state->limit = state->group + RUN_BYTES_WITH_VALUES;
	}
	state->details = batch->details.items;
	state->details_size = batch->details.count;
}

static void
lend(struct stream *stream, struct native_state *state)
{
	state->group = stream->log.at;
	state->limit = stream->limit - UNCHECKED_BYTES - 1;
	state->slots = stack_slots(&stream->stack);
	state->slots_limit =
	    stream->stack.slots.items + stream->stack.slots.count + RUN_SLOTS;
	state->tail_calls = stack_top(&stream->stack)->tail_calls;
	state->ticks = stream->stack.ticks;
	state->time = stream->time;
	state->rate = trace_file_rate(&stream->decoder->trace->file);
	state->epoch = stream->stack.token >> TOKEN_DEPTH_BITS;
	state->horizon = stream->horizon;
	state->id_origin =
	    stream->item - ((uintptr_t)state->group << ID_OFFSET_SHIFT);
	state->next_id = 0;
	lend_batch(stream, state);
}

static void
take_back(struct stream *stream, const struct native_state *state)
{
	struct batch *batch = stream->decoder->batch;

	batch->events.count = state->out - batch->events.items;
	batch->details.count = state->details_size;
	stream->decoder->checked_events = batch->events.count;
	stream->log.at = state->group;
	stream->stack.ticks = state->ticks;
	stream->time = state->time;
	stream->least_id = batch->next_id = state->next_id;
}

/* Takes the path that a frame left in its slot 0. NULL for the last frame. */
static struct path *
calling_path(const struct native *native, const struct native_state *state,
    uint64_t *slots)
{
	uint32_t number;

	if (slots == state->slots && state->stop == STOP_AT_ENTRY)
		return NULL;
	number = slots[SLOT_ZERO];
	slots[SLOT_ZERO] = 0;
	return slots != state->slots ? native->paths.items[number] : NULL;
}

/* Makes frames for the calls that the code was inside when it stopped. */
static void
rebuild_frames(struct stream *stream, const struct native_state *state)
{
	const struct native *native = &stream->decoder->native;
	struct stack *stack = &stream->stack;
	uint64_t *slots = stack_slots(stack);
	struct path *call = calling_path(native, state, slots);

	while (call != NULL) {
		stack_note_call(stack, call);
		slots += call->route->image->function->slot_count;
		call = calling_path(native, state, slots);
		if (call != NULL)
			stack_adopt(stack, call->route->image);
		else if (state->stop == STOP_AT_ROUTE)
			stack_adopt(stack, state->route->image);
		else if (state->stop != STOP_AT_ENTRY)
			stack_adopt(stack, state->path->route->image);
	}
}

struct path *
stream_run_compiled(struct stream *stream, const struct path *path)
{
	struct decoder *decoder = stream->decoder;
	struct native_state *state = native_state(&decoder->native);

	decoder_check_events(decoder);
	lend(stream, state);
	native_run(&decoder->native, path);
	take_back(stream, state);
	rebuild_frames(stream, state);
	if (state->stop == STOP_RETURNED) {
		stack_note_return(&stream->stack);
		stream->least_id = decoder->batch->next_id;
	}
	if (state->stop == STOP_IN_CALL)
		stack_note_call(&stream->stack, state->path);
	if (state->stop == STOP_AT_ROUTE)
		stack_top(&stream->stack)->route = state->route;
	return state->stop == STOP_AT_EXIT ? state->path : NULL;
}
