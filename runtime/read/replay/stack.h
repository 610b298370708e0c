/* A stream's call stack, and the events that its changes make. */
#ifndef READ_STACK_H
#define READ_STACK_H

#include "exec/code_cache.h"
#include "log.h"

struct frame {
	struct image *image;
	struct route *route;	 /* The group that it runs next, if known. */
	const struct site *call; /* The one in progress, or NULL. */
	const struct site *exit; /* Not NULL once it has made a tail call. */
	uint64_t token, address;
	uint32_t first_slot;
	uint32_t escape; /* How its callees may have been left: site flags. */
	uint8_t tail_calls; /* That led to it, one after another. */
	bool is_inherited;  /* Entered before a gap: its token is a depth. */
};

/* The frames of suspended coroutines, which any thread may resume. */
struct parking {
	void *tree;
};

struct stack {
	VECTOR(struct frame) frames;
	VECTOR(uint64_t) slots;
	uint64_t token; /* Follows that of the recorded thread. */
	uint64_t ticks; /* The latest that were seen. */
	struct batch *batch;
	struct parking *parking;
};

void stack_clear(struct stack *);
void parking_clear(struct parking *);

/* Drops all frames, or adds one that was saved, with no event. */
void stack_empty(struct stack *);
void stack_restore(struct stack *, const struct frame *);

/* Adds an MT_PUSH for each frame. */
void stack_announce(const struct stack *);

/* Each of the functions that push returns false if the stack is too deep. */
bool stack_enter(struct stack *, const struct path *, const uint8_t *group);

/* Pops the top frame by the exit of a path that has just been run. */
void stack_leave(struct stack *, const struct path *, const uint8_t *group);

/* Notes that the top frame has made the call, or tail call, that ends a path.
 */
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

/* Brings the frame that a restart is about to the top. */
bool stack_resume(struct stack *, struct route *, const struct log_restart *);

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
