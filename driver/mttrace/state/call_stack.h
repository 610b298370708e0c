/* Follows the call stack of each stream. Unbalanced events do no harm. */
#ifndef STATE_CALL_STACK_H
#define STATE_CALL_STACK_H

#include <glib.h>

#include "mttrace.h"

/* A chain of calls. Equal chains are one object, until stacks_free(). */
struct call_path {
	const struct call_path *parent; /* NULL for the outermost call. */
	uint32_t site, caller;		/* As in its MT_ENTER. */
};

struct frame {
	uint32_t site, caller; /* As in its MT_ENTER or MT_PUSH. */
	uint64_t address;
	const struct call_path *path; /* NULL until stack_path() needs it. */
	uint64_t slot[2];	      /* The caller's own; they start at 0. */
};

struct stack {
	struct frame *frames; /* Outermost first. */
	size_t depth, capacity;
	uint32_t thread;
};

struct stacks *stacks_new(void);
void stacks_free(struct stacks *);

/* The batch's stack. Those of earlier processes are dropped. */
struct stack *stacks_find(struct stacks *, const struct mt_batch *);

/*
 * Applies an event of MT_WANT_STACK. Returns the frame that it pushed or
 * popped, which lasts until the next push, or NULL for any other event.
 */
struct frame *stack_apply(struct stack *, const struct mt_event *);

/* NULL for an empty stack. Takes constant time, amortised. */
const struct call_path *stack_path(struct stacks *, struct stack *);

/*
 * The positions (const struct mt_position *) from `site` outwards along
 * `path`, with inlined calls. The caller frees it with g_ptr_array_unref().
 */
GPtrArray *call_path_positions(
    const struct mt_program *, const struct call_path *path, uint32_t site);

#endif
