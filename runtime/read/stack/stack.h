/* A stream's call stack, and the events that its changes make. */
#ifndef READ_STACK_H
#define READ_STACK_H

#include "log.h"
#include "stack/parking.h"

struct stack {
	VECTOR(struct frame) frames;
	VECTOR(uint64_t) slots;
	uint64_t token; /* Follows that of the recorded thread. */
	uint64_t ticks; /* The latest that were seen. */
	struct batch *batch;
	struct parking *parking;
};

void stack_clear(struct stack *);

/* Drops all frames, or adds one that was saved, with no event. */
void stack_empty(struct stack *);
void stack_restore(struct stack *, const struct frame *);

/* Adds an MT_PUSH for each frame. */
void stack_announce(const struct stack *);

/* Each of the functions that push returns false if the stack is too deep. */
bool stack_enter(struct stack *, const struct path *, const uint8_t *group);

/* Pops the top frame by the exit of a path that has just been run. */
void stack_leave(struct stack *, const struct path *, const uint8_t *group);

/* Notes that the top frame has made the call or tail call that ends a path. */
void stack_note_call(struct stack *, const struct path *);

/*
 * These are for machine code, which keeps slots but no frames, and makes its
 * own events. The first makes room for more slots, and for as many frames as
 * they could hold, or returns false. The others push and pop a frame.
 */
bool stack_reserve(struct stack *, size_t slots);
void stack_adopt(struct stack *, struct image *);
void stack_note_return(struct stack *);

/* Ends the frames whose tail calls have returned. */
void stack_settle(struct stack *);

/* Adds a frame that was entered before reading began. */
bool stack_inherit(struct stack *, struct image *, uint32_t depth);

/* These add or remove a frame with MT_PUSH or MT_POP. */
bool stack_push(struct stack *, const struct frame *);
void stack_pop(struct stack *);

/* Ends all but the first `count` frames, with exits that were not logged. */
void stack_unwind_to(struct stack *, size_t count, enum mt_how);

/* Ends all frames, with exits or without. */
void stack_unwind(struct stack *, enum mt_how);
void stack_forget(struct stack *);

static inline struct frame *
stack_top(const struct stack *stack)
{
	return stack->frames.count != 0 ?
	    &stack->frames.items[stack->frames.count - 1] :
	    NULL;
}

static inline uint64_t *
stack_slots(const struct stack *stack)
{
	return stack->slots.items + stack_top(stack)->first_slot;
}

#endif
