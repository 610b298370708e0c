/*
 * The calls that led to an allocation, as a person would list them: inlined
 * calls count, those in library headers do not, and recursion is left out.
 */
#ifndef STATE_CALL_PATHS_H
#define STATE_CALL_PATHS_H

#include "state/calls/call_stack.h"

/* A call, and through `outer` those that led to it. Equal paths are one. */
struct call_path {
	struct call_path *outer;
	const struct mt_position *position;
	const char *function; /* Its position_key(). */
	/* The owner may note here what was last allocated. */
	struct object *object;
	unsigned wrappers;
};

struct call_paths *call_paths_new(const struct mt_program *, struct stacks *);
void call_paths_free(struct call_paths *);

/* Must be called for each frame that is pushed. */
void call_paths_enter(const struct call_paths *, const struct stack *);

/*
 * The path to a site in the innermost frame of a stack, which may be NULL. It
 * is NULL if no call is known. This takes constant time, amortised.
 */
struct call_path *call_path_to(
    struct call_paths *, const struct stack *, uint32_t site);

/*
 * How many calls at the inner end of that path only passed on the size of the
 * block that an MT_ALLOC site allocates.
 */
unsigned call_path_wrappers(
    struct call_paths *, const struct stack *, uint32_t site);

/*
 * What the block is used as by those to whom it is returned, or NULL. Sets
 * `*is_array` if it was asked for as so many of them.
 */
const struct mt_type *call_path_type(const struct call_paths *,
    const struct stack *, uint32_t site, bool *is_array);

#endif
