/* The call stack of each stream of a process. Unbalanced events do no harm. */
#ifndef STATE_CALL_STACK_H
#define STATE_CALL_STACK_H

#include <glib.h>
#include <string.h>

#include "mttrace.h"
#include "state/calls/context_tree.h"

struct frame {
	uint32_t site, caller; /* As in its MT_ENTER or MT_PUSH. */
	uint64_t address;
	struct context *context; /* NULL until stack_context() needs it. */
	uint32_t own_caller;	 /* 0 until own_code_caller() needs it. */
	uint64_t slot[2];	 /* The caller's own; they start at 0. */
};

struct stack {
	struct frame *frames; /* Outermost first. */
	size_t depth, capacity;
	uint32_t thread, stream;
	char *data; /* `data_size` bytes for each frame: see frame_data(). */
	size_t data_size;
};

struct stacks {
	GPtrArray *by_stream; /* NULL for a stream that has not been seen. */
	struct context_tree *contexts; /* Shared by all processes. */
	size_t data_size;
};

struct stacks *stacks_new(void);
void stacks_free(struct stacks *);

/*
 * Sets aside `size` bytes beside every frame, before any stack exists. Returns
 * their offset, for frame_data(). A push leaves them uninitialised.
 */
size_t stacks_reserve(struct stacks *, size_t size);

/* Drops the stacks, for the start of another process. */
void stacks_clear(struct stacks *);

struct stack *stacks_find(struct stacks *, const struct mt_batch *);

/* Makes room for another frame. Only stack_push() calls it. */
void stack_grow(struct stack *);

static inline void
stack_push(struct stack *stack, const struct mt_event *entry)
{
	struct frame *frame;

	if (stack->depth == stack->capacity)
		stack_grow(stack);
	/* A compound literal would stall, being copied through memory. */
	frame = memset(&stack->frames[stack->depth++], 0, sizeof(*frame));
	frame->site = entry->site;
	frame->caller = entry->caller;
	frame->address = entry->address;
}

static inline void
stack_pop(struct stack *stack)
{
	stack->depth -= stack->depth != 0;
}

/* The reserved bytes of the nth frame from the outermost. */
static inline void *
frame_data(const struct stack *stack, size_t n, size_t offset)
{
	return stack->data + n * stack->data_size + offset;
}

/* NULL for an empty stack. Takes constant time, amortised. */
const struct context *stack_context(struct stacks *, struct stack *);

/*
 * The positions (const struct mt_position *) from `site` outwards through the
 * calls of a context, inlined ones included, and at most `max` of them. Free
 * with g_ptr_array_unref().
 */
GPtrArray *context_innermost_positions(const struct mt_program *,
    const struct context *, uint32_t site, size_t max);

#endif
