/* Turns steps into instructions, less those that no wanted event needs. */
#ifndef READ_TRANSLATE_H
#define READ_TRANSLATE_H

#include "exec/interpreter.h"

typedef VECTOR(const struct plan_step *) step_vector;
typedef VECTOR(struct instruction) instruction_vector;

/* USE_IN_PATH: each path that reads the slot has set it first. */
enum slot_use { USE_NONE, USE_IN_PATH, USE_ACROSS_PATHS };

struct translation {
	const struct image *image;
	unsigned wanted;
	bool skips_certain; /* Leaves out those that step_is_certain(). */
	/* By site, or NULL. It leaves out only these, and all values. */
	const bool *is_counted;
	const uint8_t *uses; /* enum slot_use, by slot. */
	uint32_t group_size;
	bool is_way; /* The steps are a way out of a dynamic exit. */
};

/* Whether the step makes exactly one event, whatever the slots hold. */
bool step_is_certain(const struct image *, const struct plan_step *);

/* Whether a step makes events that the job needs. */
bool step_is_wanted(const struct translation *, const struct plan_step *);

/*
 * Appends instructions for a path's steps from `first` to `end`, and returns
 * the most events that they can make.
 */
size_t translate(const struct translation *,
    const struct plan_step *const *steps, size_t first, size_t end,
    instruction_vector *);

#endif
