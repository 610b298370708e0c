#include "exec/slot_uses.h"

/* No path that a compiler lays out has more nodes. */
#define PATH_NODES_MAX 256

struct search {
	const struct translation *job;
	const struct tables *plan;
	uint8_t *uses;
	/* Chains of the steps that set each slot, numbered from 1. */
	uint32_t *last, *earlier;
	uint32_t *pending;
	size_t pending_count;
};

static unsigned
operand_count(const struct plan_step *step)
{
	return step->op != OP_INPUT ? 3 : 0;
}

static uint32_t
operand_slot(
    const struct tables *plan, const struct plan_step *step, unsigned n)
{
	return plan->operands[(uint32_t[]){step->a, step->b, step->c}[n]].slot;
}

static void
need_operands(struct search *search, const struct plan_step *step)
{
	for (unsigned i = 0; i < operand_count(step); i++) {
		uint32_t slot = operand_slot(search->plan, step, i);

		if (search->uses[slot] == USE_NONE)
			search->pending[search->pending_count++] = slot;
		search->uses[slot] = USE_IN_PATH;
	}
}

static void
find_needed(struct search *search)
{
	const struct tables *plan = search->plan;

	for (uint32_t i = 0; i < plan->count[PLAN_STEPS]; i++) {
		const struct plan_step *step = &plan->steps[i];

		if (step->op < OP_FIRST_EVENT) {
			search->earlier[i] = search->last[step->target];
			search->last[step->target] = i + 1;
		} else if (step_is_wanted(search->job, step)) {
			need_operands(search, step);
		}
	}
	while (search->pending_count != 0)
		for (uint32_t n =
			 search->last[search->pending[--search->pending_count]];
		    n != 0; n = search->earlier[n - 1])
			need_operands(search, &plan->steps[n - 1]);
}

/* Whether every path to step `use` of a node has already taken step `set`. */
static bool
precedes(const struct plan_node *nodes, const struct plan_node *node,
    uint32_t set, uint32_t use)
{
	bool is_way = node->tag == 0;

	if (set >= node->first_step && set < use)
		return true;
	for (int i = 0;
	    i < PATH_NODES_MAX && !is_way && node->parent != PLAN_NONE; i++) {
		node = &nodes[node->parent];
		if (set - node->first_step < node->body_count)
			return true;
	}
	return false;
}

static void
check_node(struct search *search, const struct plan_node *nodes,
    const struct plan_node *node)
{
	uint32_t end = node->first_step + node->body_count + node->tail_count;

	for (uint32_t i = node->first_step; i < end; i++) {
		const struct plan_step *step = &search->plan->steps[i];

		if (step->op < OP_FIRST_EVENT ?
			search->uses[step->target] == USE_NONE :
			!step_is_wanted(search->job, step))
			continue;
		for (unsigned n = 0; n < operand_count(step); n++) {
			uint32_t slot = operand_slot(search->plan, step, n);
			uint32_t set = search->last[slot];

			if (slot < SLOT_FIRST || set == 0 ||
			    search->earlier[set - 1] != 0 ||
			    !precedes(nodes, node, set - 1, i))
				search->uses[slot] = USE_ACROSS_PATHS;
		}
	}
}

const uint8_t *
find_slot_uses(
    const struct translation *job, struct pool *pool, struct pool *scratch)
{
	const struct function *function = job->image->function;
	const struct tables *plan = &function->plan;
	struct search search = {.job = job,
	    .plan = plan,
	    .uses = POOL_NEW(pool, uint8_t, function->slot_count),
	    .last = POOL_NEW(scratch, uint32_t, function->slot_count),
	    .earlier = POOL_NEW(scratch, uint32_t, plan->count[PLAN_STEPS]),
	    .pending = POOL_NEW(scratch, uint32_t, function->slot_count)};

	find_needed(&search);
	for (uint32_t i = 0; i < plan->count[PLAN_GROUPS]; i++) {
		const struct plan_group *group = &plan->groups[i];
		const struct plan_node *nodes = plan->nodes + group->first_node;

		for (uint32_t n = 0; n < group->node_count; n++)
			check_node(&search, nodes, &nodes[n]);
	}
	return search.uses;
}
