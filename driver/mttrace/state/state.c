#include "state/state.h"

struct state *
state_new(const struct mt_program *program, unsigned parts)
{
	struct state *state = g_new(struct state, 1);

	*state = (struct state){.program = program, .stacks = stacks_new()};
	if (parts != 0) {
		state->opening = FRAME_OPENING;
		state->closing = FRAME_CLOSING;
	}
	if (parts & STATE_OBJECTS) {
		state->objects = object_map_new(program, state->stacks);
		state->opening |= OBJECT_OPENING;
		state->closing |= OBJECT_CLOSING;
	}
	return state;
}

void
state_free(void *data)
{
	struct state *state = data;

	g_clear_pointer(&state->objects, object_map_free);
	stacks_free(state->stacks);
	g_free(state);
}

void
state_begin(struct state *state, const struct mt_batch *batch)
{
	if (batch->process != state->process)
		stacks_clear(state->stacks);
	state->process = batch->process;
	state->stack = stacks_find(state->stacks, batch);
	if (state->objects != NULL)
		object_map_begin(state->objects, batch, state->stack);
}
