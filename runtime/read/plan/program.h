/* The description of the program, made from the plans in all of its traces. */
#ifndef READ_PROGRAM_H
#define READ_PROGRAM_H

#include <mttrace.h>

#include "plan/tables.h"

struct site {
	struct mt_site about;
	const struct plan_field *fields;
	uint32_t field_count;
	uint32_t flags; /* enum plan_site_flag. */
	uint32_t pc;
	uint32_t ticks_offset; /* In its group, or PLAN_NONE. */
	uint32_t index;
	bool has_data, has_computed_value;
};

struct function {
	struct mt_function about;
	struct tables plan;
	const struct unit *unit;
	const char *symbol;
	/* As in the plan, and then one for exits that the code does not log. */
	const struct site *sites;
	uint32_t slot_count;
	const char **tail_callees; /* The symbols that its tail calls name. */
	uint32_t tail_callee_count;
	bool has_alias, has_token, switches_stacks;
};

struct unit {
	uint64_t hash[2];
	struct tables plan;
	struct mt_position *positions;
	struct mt_type *types;
	struct mt_variable *globals;
	struct function *functions;
};

/* All zeros is an empty one. */
struct program {
	struct pool pool, scratch;
	void *units; /* A search tree. */
	VECTOR(const struct mt_function *) functions;
	VECTOR(const struct mt_site *) sites;
	unsigned kinds;
	bool has_data; /* Some site has. */
};

/* Adds site 0. */
void program_init(struct program *);
void program_clear(struct program *);

/* Finds the unit that has this plan, or adds it. */
enum plan_result program_add(
    struct program *, const void *packed, size_t size, const struct unit **);

static inline const struct site *
program_site(const struct program *program, uint32_t index)
{
	return (const struct site *)program->sites.items[index];
}

static inline const struct site *
function_unlogged_exit(const struct function *function)
{
	return &function->sites[function->plan.count[PLAN_SITES]];
}

#endif
