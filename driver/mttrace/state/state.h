/*
 * The replay state: what the run looked like at one moment. It has the call
 * stack of each stream, the tree of calling contexts, and the map from an
 * address to its object and field. Every analysis reads these from here.
 *
 * An event either opens something (a frame or a block), closes something, or
 * changes nothing. What an event opens is applied before the event is looked
 * at, and what it closes afterwards. So a frame is on the stack at both its
 * entry and its exit, and a block is in the map at its allocation and its free.
 *
 * The runner in analysis/analysis.h does this for analyses. Code that reads a
 * session itself does:
 *
 *	state_begin(state, span.batch);
 *	for (each event of the span) {
 *		state_before(state, event);
 *		look_at(event, state);
 *		state_after(state, event);
 *	}
 */
#ifndef STATE_STATE_H
#define STATE_STATE_H

#include "input/window.h"
#include "state/calls/call_stack.h"
#include "state/object_map.h"

enum state_part {
	STATE_STACKS = 1 << 0,
	STATE_OBJECTS = 1 << 1 /* Implies STATE_STACKS. */
};

#define FRAME_OPENING (MT_WANT(MT_ENTER) | MT_WANT(MT_PUSH))
#define FRAME_CLOSING (MT_WANT(MT_LEAVE) | MT_WANT(MT_POP))

struct state {
	const struct mt_program *program;
	const struct mt_process *process;
	struct stacks *stacks;
	struct stack *stack;	    /* That of the current batch. */
	struct object_map *objects; /* NULL without STATE_OBJECTS. */
	/* The kinds of event that it must be given, as sets of MT_WANT(). */
	unsigned opening, closing;
};

/* `parts` is a set of enum state_part. A state serves one pass. */
struct state *state_new(const struct mt_program *, unsigned parts);
void state_free(void *);

/* Turns to a batch's stream. Another process starts from an empty state. */
void state_begin(struct state *, const struct mt_batch *);

static inline unsigned
state_kinds(const struct state *state)
{
	return state->opening | state->closing;
}

/* What to add to the kinds in session_start(). */
static inline unsigned
state_wanted(const struct state *state)
{
	return state_kinds(state) |
	    (state->objects != NULL ? WANT_PAST_OBJECTS : 0);
}

static inline void
state_before(struct state *state, const struct mt_event *event)
{
	if ((MT_WANT(event->kind) & state->opening) == 0)
		return;
	if (MT_WANT(event->kind) & FRAME_OPENING)
		stack_push(state->stack, event);
	if (state->objects != NULL)
		object_map_apply(state->objects, event);
}

static inline void
state_after(struct state *state, const struct mt_event *event)
{
	if ((MT_WANT(event->kind) & state->closing) == 0)
		return;
	if (state->objects != NULL)
		object_map_apply(state->objects, event);
	if (MT_WANT(event->kind) & FRAME_CLOSING)
		stack_pop(state->stack);
}

/* The current call stack as a node that lasts until state_free(), or NULL. */
static inline const struct context *
state_context(struct state *state)
{
	return stack_context(state->stacks, state->stack);
}

#endif
