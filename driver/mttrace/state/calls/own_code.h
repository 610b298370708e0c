/*
 * Finds the user's nearest line for code from system and library headers: the
 * line that it was inlined at, or failing that the nearest call on the stack.
 */
#ifndef STATE_OWN_CODE_H
#define STATE_OWN_CODE_H

#include "state/calls/call_stack.h"

/* The innermost of a position and its inlining calls that is the user's. */
const struct mt_position *position_in_own_code(const struct mt_position *);

struct own_code {
	const struct mt_program *program;
	bool *is_foreign; /* By site: position_in_own_code() is NULL. */
	size_t known_sites;
	bool has_foreign_accesses;
};

struct own_code *own_code_new(const struct mt_program *);
void own_code_free(struct own_code *);

/* Takes in the sites that a running program has added. */
void own_code_update(struct own_code *);

/*
 * The innermost call on a stack that the user's code made, or 0. It takes
 * constant time, amortised.
 */
uint32_t own_code_caller(const struct own_code *, struct stack *);

#endif
