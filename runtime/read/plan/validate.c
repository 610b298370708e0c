#include "plan/validate.h"

#include <sys/param.h>

#include "abi.h"
#include "event_kinds.h"
#include "log.h"

#define EVERY(tables, table, holds) every(tables, PLAN_##table, holds)

static bool
every(const struct tables *t, enum plan_table table,
    bool (*holds)(const struct tables *, uint32_t))
{
	for (uint32_t row = 0; row < t->count[table]; row++)
		if (!holds(t, row))
			return false;
	return true;
}

static bool
is_row(const struct tables *t, enum plan_table table, uint32_t row)
{
	return row < t->count[table];
}

static bool
may_be_row(const struct tables *t, enum plan_table table, uint32_t row)
{
	return row == PLAN_NONE || is_row(t, table, row);
}

static bool
is_run(const struct tables *t, enum plan_table table, uint64_t first,
    uint64_t count)
{
	return count == 0 || first + count <= t->count[table];
}

static bool
is_text(const struct tables *t, uint32_t string)
{
	return may_be_row(t, PLAN_STRINGS, string);
}

static bool
is_earlier(uint32_t reference, uint32_t row)
{
	return reference == PLAN_NONE || reference < row;
}

static bool
position_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_position *at = &t->positions[row];

	return is_text(t, at->symbol) && is_text(t, at->function) &&
	    is_text(t, at->file) && is_text(t, at->directory) &&
	    is_text(t, at->checksum) && is_earlier(at->inlined_at, row);
}

static bool
type_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_type *type = &t->types[row];

	if (!is_text(t, type->name) || !is_text(t, type->keyword) ||
	    !is_text(t, type->file) || !is_earlier(type->element, row) ||
	    !is_run(t, PLAN_MEMBERS, type->first_member, type->member_count))
		return false;
	for (uint32_t i = 0; i < type->member_count; i++)
		if (!is_earlier(t->members[type->first_member + i].type, row))
			return false;
	return true;
}

static bool
member_is_valid(const struct tables *t, uint32_t row)
{
	return is_text(t, t->members[row].name) &&
	    is_text(t, t->members[row].declaration) &&
	    may_be_row(t, PLAN_TYPES, t->members[row].type);
}

static bool
variable_is_valid(const struct tables *t, const struct plan_variable *variable)
{
	return is_text(t, variable->name) &&
	    may_be_row(t, PLAN_TYPES, variable->type);
}

static bool
global_is_valid(const struct tables *t, uint32_t row)
{
	return variable_is_valid(t, &t->globals[row]);
}

static bool
local_is_valid(const struct tables *t, uint32_t row)
{
	return variable_is_valid(t, &t->locals[row]);
}

static bool
block_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_block *block = &t->blocks[row];

	return is_text(t, block->name) &&
	    may_be_row(t, PLAN_POSITIONS, block->position) &&
	    is_run(t, PLAN_LINES, block->first_line, block->line_count);
}

static bool
line_is_valid(const struct tables *t, uint32_t row)
{
	return is_row(t, PLAN_POSITIONS, t->lines[row]);
}

static bool
cost_is_valid(const struct tables *t, uint32_t row)
{
	return is_row(t, PLAN_BLOCKS, t->costs[row].block) &&
	    may_be_row(t, PLAN_POSITIONS, t->costs[row].position);
}

static bool
edge_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_edge *edge = &t->edges[row];

	return is_row(t, PLAN_BLOCKS, edge->from) &&
	    is_row(t, PLAN_BLOCKS, edge->to) && is_text(t, edge->label) &&
	    is_row(t, PLAN_SITES, edge->site) &&
	    kind_has(t->sites[edge->site].kind, KIND_HAS_EDGE);
}

static bool
loop_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_loop *loop = &t->loops[row];

	return is_row(t, PLAN_BLOCKS, loop->header) &&
	    may_be_row(t, PLAN_POSITIONS, loop->position) &&
	    is_text(t, loop->register_names);
}

/* A kind that is newer than this reader is allowed, and makes no events. */
static bool
suits_step(uint32_t kind)
{
	return kind_has(kind, KIND_BY_STEP) || kind == MT_ENTER ||
	    kind >= MT_KIND_COUNT;
}

static bool
site_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_site *site = &t->sites[row];
	bool has_edge = kind_has(site->kind, KIND_HAS_EDGE);

	return (suits_step(site->kind) || site->kind == MT_LEAVE ||
		   site->kind == MT_CALL) &&
	    (site->kind == MT_ENTER) == (row == 0) &&
	    may_be_row(t, PLAN_POSITIONS, site->position) &&
	    is_row(t, PLAN_BLOCKS, site->block) && is_text(t, site->name) &&
	    is_text(t, site->text) && may_be_row(t, PLAN_EDGES, site->edge) &&
	    (!has_edge || site->edge != PLAN_NONE) &&
	    is_run(t, PLAN_FIELDS, site->first_field, site->field_count) &&
	    may_be_row(t, PLAN_TYPES, site->type) &&
	    may_be_row(t, PLAN_TYPES, site->result_type - 1) &&
	    may_be_row(t, PLAN_SITES, site->address_from) &&
	    is_earlier(site->pc, tables_symbol_count(t));
}

static bool
field_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_field *field = &t->fields[row];

	return (uint64_t)field->offset + field->size <= ABI_SLACK &&
	    is_text(t, field->type) && field->element_class <= MT_OTHER &&
	    field->source < FIELD_SOURCE_COUNT &&
	    (field->source != FIELD_CONSTANT ||
		field->size <= sizeof(field->constant));
}

static bool
symbol_is_valid(const struct tables *t, uint32_t row)
{
	return may_be_row(t, PLAN_GLOBALS, t->symbols[row]);
}

static bool
is_site_of_kind(const struct tables *t, uint32_t site, enum mt_kind kind)
{
	return is_row(t, PLAN_SITES, site) && t->sites[site].kind == kind;
}

/* The entry group is reached only by a call. */
static bool
is_later_group(const struct tables *t, uint32_t group)
{
	return group != 0 && is_row(t, PLAN_GROUPS, group);
}

static bool
exit_is_valid(const struct tables *t, const struct plan_node *node)
{
	switch (node->exit) {
	case EXIT_NONE:
	case EXIT_DYNAMIC:
		return true;
	case EXIT_GOTO:
		return is_later_group(t, node->target);
	case EXIT_CALL:
		return is_site_of_kind(t, node->site, MT_CALL) &&
		    (node->target == PLAN_NONE ||
			is_later_group(t, node->target));
	case EXIT_TAIL:
		return is_site_of_kind(t, node->site, MT_LEAVE) &&
		    is_site_of_kind(t, node->target, MT_CALL);
	case EXIT_RETURN:
	case EXIT_UNWIND:
		return is_site_of_kind(t, node->site, MT_LEAVE);
	default:
		return false;
	}
}

static bool
node_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_node *node = &t->nodes[row];

	return node->tag < TAG_RESTART && node->size <= ABI_SLACK &&
	    (node->tag == 0 || node->size != 0) &&
	    node->settled_count <= node->body_count &&
	    is_run(t, PLAN_STEPS, node->first_step,
		(uint64_t)node->body_count + node->tail_count) &&
	    exit_is_valid(t, node);
}

static bool
group_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_group *group = &t->groups[row];

	if (group->node_count == 0 ||
	    !is_run(t, PLAN_NODES, group->first_node, group->node_count) ||
	    !is_run(t, PLAN_LIVES, group->first_live, group->live_count))
		return false;
	for (uint32_t i = 0; i < group->node_count; i++)
		if (!is_earlier(t->nodes[group->first_node + i].parent, i))
			return false;
	return true;
}

static bool
arc_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_arc *arc = &t->arcs[row];

	return arc->from <= t->count[PLAN_BLOCKS] &&
	    arc->to <= t->count[PLAN_BLOCKS] &&
	    may_be_row(t, PLAN_SITES, arc->site) &&
	    may_be_row(t, PLAN_ARCS, arc->counter);
}

static bool
flow_is_valid(const struct tables *t, uint32_t row)
{
	const struct plan_flow *flow = &t->flows[row];

	return is_row(t, PLAN_SITES, flow->site) &&
	    (row == 0 || flow[-1].site <= flow->site) &&
	    (flow->source != MT_FROM_SITE || is_row(t, PLAN_SITES, flow->from));
}

static bool
step_is_valid(
    const struct tables *t, const struct plan_step *step, uint32_t slot_count)
{
	if (step->op >= OP_COUNT || step->bits > 64 || step->from_bits > 64)
		return false;
	if (step->op < OP_FIRST_EVENT &&
	    (step->target == SLOT_ZERO || step->target >= slot_count))
		return false;
	if (step->op >= OP_FIRST_EVENT && step->op != OP_CHECK &&
	    (!is_row(t, PLAN_SITES, step->target) ||
		!suits_step(t->sites[step->target].kind)))
		return false;
	if (step->op == OP_INPUT)
		return step->a < ABI_SLACK;
	return is_row(t, PLAN_OPERANDS, step->a) &&
	    is_row(t, PLAN_OPERANDS, step->b) &&
	    is_row(t, PLAN_OPERANDS, step->c);
}

static bool
slots_are_valid(const struct tables *t, uint32_t slot_count)
{
	for (uint32_t i = 0; i < t->count[PLAN_STEPS]; i++)
		if (!step_is_valid(t, &t->steps[i], slot_count))
			return false;
	for (uint32_t i = 0; i < t->count[PLAN_OPERANDS]; i++)
		if (t->operands[i].slot >= slot_count ||
		    !is_earlier(t->operands[i].symbol, tables_symbol_count(t)))
			return false;
	for (uint32_t i = 0; i < t->count[PLAN_LIVES]; i++)
		if (t->lives[i].slot == SLOT_ZERO ||
		    t->lives[i].slot >= slot_count ||
		    t->lives[i].size > sizeof(uint64_t))
			return false;
	return true;
}

/* Runs that overlapped could make a small plan take long to go through. */
static bool
runs_are_disjoint(const struct tables *t)
{
	uint64_t fields = 0, nodes = 0, steps = 0;

	for (uint32_t i = 0; i < t->count[PLAN_SITES]; i++)
		fields += t->sites[i].field_count;
	for (uint32_t i = 0; i < t->count[PLAN_GROUPS]; i++)
		nodes += t->groups[i].node_count;
	for (uint32_t i = 0; i < t->count[PLAN_NODES]; i++)
		steps +=
		    (uint64_t)t->nodes[i].body_count + t->nodes[i].tail_count;
	return fields <= t->count[PLAN_FIELDS] &&
	    nodes <= t->count[PLAN_NODES] && steps <= t->count[PLAN_STEPS];
}

static bool
function_is_valid(const struct tables *t, const struct plan_function *function)
{
	return is_text(t, function->symbol) &&
	    may_be_row(t, PLAN_POSITIONS, function->position) &&
	    function->slot_count <= PLAN_SLOTS_MAX &&
	    (t->count[PLAN_GROUPS] == 0 ||
		function->slot_count >= SLOT_FIRST) &&
	    t->count[PLAN_SITES] != 0 && runs_are_disjoint(t) &&
	    EVERY(t, BLOCKS, block_is_valid) &&
	    EVERY(t, LINES, line_is_valid) && EVERY(t, EDGES, edge_is_valid) &&
	    EVERY(t, COSTS, cost_is_valid) && EVERY(t, SITES, site_is_valid) &&
	    EVERY(t, LOOPS, loop_is_valid) &&
	    EVERY(t, FIELDS, field_is_valid) &&
	    EVERY(t, LOCALS, local_is_valid) &&
	    EVERY(t, SYMBOLS, symbol_is_valid) &&
	    EVERY(t, GROUPS, group_is_valid) &&
	    EVERY(t, NODES, node_is_valid) && EVERY(t, ARCS, arc_is_valid) &&
	    EVERY(t, FLOWS, flow_is_valid) &&
	    slots_are_valid(t, function->slot_count);
}

static bool
functions_are_valid(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->unit.count[PLAN_FUNCTIONS]; i++)
		if (!function_is_valid(
			&plan->views[i], &plan->unit.functions[i]))
			return false;
	return true;
}

static bool
members_are_disjoint(const struct tables *t)
{
	uint64_t members = 0;

	for (uint32_t i = 0; i < t->count[PLAN_TYPES]; i++)
		members += t->types[i].member_count;
	return members <= t->count[PLAN_MEMBERS];
}

static uint32_t
depth_through(const uint32_t *depths, uint32_t inner)
{
	return inner == PLAN_NONE ? 0 : depths[inner] + 1;
}

/* Users of the library recurse through types and inlined calls. */
static bool
nesting_is_bounded(const struct tables *t, struct pool *scratch)
{
	uint32_t *depths = POOL_NEW(scratch, uint32_t,
	    MAX(t->count[PLAN_POSITIONS], t->count[PLAN_TYPES]));
	uint32_t deepest = 0;

	for (uint32_t i = 0; i < t->count[PLAN_POSITIONS]; i++) {
		depths[i] = depth_through(depths, t->positions[i].inlined_at);
		deepest = MAX(deepest, depths[i]);
	}
	for (uint32_t i = 0; i < t->count[PLAN_TYPES]; i++) {
		const struct plan_type *type = &t->types[i];

		depths[i] = depth_through(depths, type->element);
		for (uint32_t j = 0; j < type->member_count; j++)
			depths[i] = MAX(depths[i],
			    depth_through(depths,
				t->members[type->first_member + j].type));
		deepest = MAX(deepest, depths[i]);
	}
	return deepest <= PLAN_NESTING_MAX;
}

bool
plan_is_valid(const struct plan *plan, struct pool *scratch)
{
	const struct tables *t = &plan->unit;
	uint32_t characters = t->count[PLAN_STRINGS];

	return characters != 0 && t->strings[characters - 1] == '\0' &&
	    EVERY(t, POSITIONS, position_is_valid) && members_are_disjoint(t) &&
	    EVERY(t, TYPES, type_is_valid) &&
	    EVERY(t, MEMBERS, member_is_valid) &&
	    EVERY(t, GLOBALS, global_is_valid) &&
	    nesting_is_bounded(t, scratch) && functions_are_valid(plan);
}
