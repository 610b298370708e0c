#include "plan/program.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "file.h"
#include "plan/validate.h"

static const struct mt_position nowhere = {
    .function = "", .symbol = "", .file = "", .directory = "", .checksum = ""};

static const struct site no_site = {.about = {.position = &nowhere,
					.kind = MT_GAP,
					.event_kind = MT_GAP,
					.name = "",
					.text = ""},
    .pc = PLAN_NONE,
    .ticks_offset = PLAN_NONE};

static const struct mt_position *
position_at(
    const struct unit *unit, uint32_t row, const struct mt_position *otherwise)
{
	return row == PLAN_NONE ? otherwise : &unit->positions[row];
}

static const struct mt_type *
type_at(const struct unit *unit, uint32_t row)
{
	return row == PLAN_NONE ? NULL : &unit->types[row];
}

static void
describe_positions(struct unit *unit, struct pool *pool)
{
	const struct tables *t = &unit->plan;

	unit->positions =
	    POOL_NEW(pool, struct mt_position, t->count[PLAN_POSITIONS]);
	for (uint32_t i = 0; i < t->count[PLAN_POSITIONS]; i++) {
		const struct plan_position *row = &t->positions[i];
		const char *symbol = tables_text(t, row->symbol);
		const char *name = tables_text(t, row->function);

		unit->positions[i] = (struct mt_position){
		    .function = *name != '\0' ? name : symbol,
		    .symbol = symbol,
		    .file = tables_text(t, row->file),
		    .directory = tables_text(t, row->directory),
		    .line = row->line,
		    .column = row->column,
		    .inlined_at = position_at(unit, row->inlined_at, NULL),
		    .checksum = tables_text(t, row->checksum)};
	}
}

static void
describe_types(struct unit *unit, struct pool *pool)
{
	const struct tables *t = &unit->plan;
	struct mt_member *members =
	    POOL_NEW(pool, struct mt_member, t->count[PLAN_MEMBERS]);
	struct mt_declaration *declarations =
	    POOL_NEW(pool, struct mt_declaration, t->count[PLAN_MEMBERS]);

	unit->types = POOL_NEW(pool, struct mt_type, t->count[PLAN_TYPES]);
	for (uint32_t i = 0; i < t->count[PLAN_MEMBERS]; i++) {
		const struct plan_member *row = &t->members[i];

		members[i] = (struct mt_member){tables_text(t, row->name),
		    row->offset, row->size, type_at(unit, row->type)};
		declarations[i] =
		    (struct mt_declaration){tables_text(t, row->declaration),
			row->alignment, row->bits, row->is_implicit != 0};
	}
	for (uint32_t i = 0; i < t->count[PLAN_TYPES]; i++) {
		const struct plan_type *row = &t->types[i];

		unit->types[i] =
		    (struct mt_type){.name = tables_text(t, row->name),
			.size = row->size,
			.stride = row->stride,
			.element = type_at(unit, row->element),
			.members = row->member_count != 0 ?
			    members + row->first_member :
			    NULL,
			.member_count = row->member_count,
			.declarations = row->member_count != 0 ?
			    declarations + row->first_member :
			    NULL,
			.keyword = tables_text(t, row->keyword),
			.file = tables_text(t, row->file),
			.line = row->line,
			.alignment = row->alignment};
	}
}

static struct mt_variable *
describe_variables(const struct unit *unit, struct pool *pool,
    const struct plan_variable *rows, uint32_t count)
{
	struct mt_variable *variables =
	    POOL_NEW(pool, struct mt_variable, count);

	for (uint32_t i = 0; i < count; i++)
		variables[i] =
		    (struct mt_variable){tables_text(&unit->plan, rows[i].name),
			rows[i].size, type_at(unit, rows[i].type)};
	return variables;
}

static const struct mt_block *
describe_blocks(const struct function *function, struct pool *pool)
{
	const struct tables *t = &function->plan;
	const struct mt_position **lines =
	    POOL_NEW(pool, const struct mt_position *, t->count[PLAN_LINES]);
	struct mt_block *blocks =
	    POOL_NEW(pool, struct mt_block, t->count[PLAN_BLOCKS]);

	for (uint32_t i = 0; i < t->count[PLAN_LINES]; i++)
		lines[i] = &function->unit->positions[t->lines[i]];
	for (uint32_t i = 0; i < t->count[PLAN_BLOCKS]; i++) {
		const struct plan_block *row = &t->blocks[i];

		blocks[i] = (struct mt_block){.name = tables_text(t, row->name),
		    .position = position_at(function->unit, row->position,
			function->about.position),
		    .lines =
			row->line_count != 0 ? lines + row->first_line : NULL,
		    .line_count = row->line_count};
	}
	return blocks;
}

static void
describe_costs(struct function *function, struct pool *pool)
{
	const struct tables *t = &function->plan;
	struct mt_function *about = &function->about;
	struct mt_cost *costs =
	    POOL_NEW(pool, struct mt_cost, t->count[PLAN_COSTS]);

	for (uint32_t i = 0; i < t->count[PLAN_COSTS]; i++)
		costs[i] = (struct mt_cost){&about->blocks[t->costs[i].block],
		    position_at(
			function->unit, t->costs[i].position, about->position),
		    t->costs[i].instructions};
	about->costs = costs;
	about->cost_count = t->count[PLAN_COSTS];
}

static const struct mt_edge *
describe_edges(const struct function *function, struct pool *pool)
{
	const struct tables *t = &function->plan;
	const struct mt_block *blocks = function->about.blocks;
	struct mt_edge *edges =
	    POOL_NEW(pool, struct mt_edge, t->count[PLAN_EDGES]);

	for (uint32_t i = 0; i < t->count[PLAN_EDGES]; i++) {
		const struct plan_edge *row = &t->edges[i];

		edges[i] = (struct mt_edge){&blocks[row->from],
		    &blocks[row->to], tables_text(t, row->label),
		    function->about.site + row->site};
	}
	return edges;
}

static const struct mt_flow *
describe_flows(const struct function *function, struct pool *pool)
{
	const struct tables *t = &function->plan;
	uint32_t first_site = function->about.site;
	struct mt_flow *flows =
	    POOL_NEW(pool, struct mt_flow, t->count[PLAN_FLOWS]);

	for (uint32_t i = 0; i < t->count[PLAN_FLOWS]; i++) {
		const struct plan_flow *row = &t->flows[i];

		flows[i] = (struct mt_flow){first_site + row->site,
		    row->from + (row->source == MT_FROM_SITE ? first_site : 0),
		    row->index, row->use, row->source, row->way};
	}
	return flows;
}

static void
describe_fields(
    struct site *site, const struct tables *t, const struct plan_site *row)
{
	site->field_count = row->field_count;
	site->fields =
	    row->field_count != 0 ? t->fields + row->first_field : NULL;
	for (uint32_t i = 0; i < row->field_count; i++) {
		const struct plan_field *field =
		    &t->fields[row->first_field + i];

		site->has_computed_value |= field->source == FIELD_COMPUTED;
		if (field->role == ROLE_TICKS)
			site->ticks_offset = field->offset;
		else if (field->role != ROLE_POINTERS &&
		    field->role < ROLE_COUNT)
			site->has_data = true;
	}
}

static struct site
describe_site(const struct function *function, const struct plan_site *row)
{
	const struct mt_function *owner = &function->about;
	const struct tables *t = &function->plan;
	struct site site = {
	    .about = {.position = position_at(
			  function->unit, row->position, owner->position),
		.owner = owner,
		.block = &owner->blocks[row->block],
		.edge =
		    row->edge != PLAN_NONE ? &owner->edges[row->edge] : NULL,
		.kind = MIN(row->kind, MT_CALL),
		.event_kind = row->kind < MT_KIND_COUNT ? row->kind : MT_CALL,
		.name = tables_text(t, row->name),
		.text = tables_text(t, row->text),
		.type = type_at(function->unit, row->type),
		.type_offset = row->type_offset,
		.family = row->family <= MT_CHILD ? row->family : 0,
		.effects = row->effects,
		.result_type = type_at(function->unit, row->result_type - 1),
		.code = row->kind < MT_CALL ? 0 : row->code,
		.order = row->order,
		.provenance = row->provenance,
		.is_step = (row->flags & SITE_STEP) != 0,
		.address_from = row->address_from != PLAN_NONE ?
		    owner->site + row->address_from :
		    0},
	    .flags = row->flags,
	    .pc = row->pc,
	    .ticks_offset = PLAN_NONE};

	memcpy(site.about.sources, row->sources, sizeof(row->sources));
	describe_fields(&site, t, row);
	return site;
}

static struct site
describe_unlogged_exit(const struct function *function)
{
	const struct site *entry = &function->sites[0];
	struct site site = no_site;

	site.about.position = entry->about.position;
	site.about.owner = entry->about.owner;
	site.about.block = entry->about.block;
	site.about.kind = site.about.event_kind = MT_LEAVE;
	site.flags = entry->flags & SITE_SILENT;
	return site;
}

/*
 * Sets each site's `local`. A slot that is a local's address plus an offset is
 * taken to point into that local, and so is an event's address.
 */
static void
link_locals(const struct function *function, struct site *sites)
{
	const struct tables *t = &function->plan;
	const struct mt_variable **by_slot;

	if (t->count[PLAN_LOCALS] == 0 || function->slot_count == 0)
		return;
	if ((by_slot = calloc(function->slot_count, sizeof(*by_slot))) == NULL)
		fail_for_memory();
	for (uint32_t i = 0; i < t->count[PLAN_STEPS]; i++) {
		const struct plan_step *step = &t->steps[i];
		const struct plan_operand *base;
		const struct mt_variable *local;

		if (step->op != OP_LINEAR && step->op != OP_EVENT)
			continue;
		base = &t->operands[step->a];
		local = base->symbol < t->count[PLAN_LOCALS] ?
		    &function->about.locals[base->symbol] :
		    by_slot[base->slot];
		if (step->op == OP_LINEAR)
			by_slot[step->target] = local;
		else
			sites[step->target].about.local = local;
	}
	free(by_slot);
}

static void
add_sites(struct program *program, struct function *function)
{
	uint32_t count = function->plan.count[PLAN_SITES];
	struct site *sites = POOL_NEW(&program->pool, struct site, count + 1);

	function->sites = sites;
	for (uint32_t i = 0; i < count; i++)
		sites[i] = describe_site(function, &function->plan.sites[i]);
	link_locals(function, sites);
	sites[count] = describe_unlogged_exit(function);
	for (uint32_t i = 0; i <= count; i++) {
		sites[i].index = program->sites.count;
		program->has_data |= sites[i].has_data;
		VECTOR_PUSH(&program->sites, &sites[i].about);
	}
}

static void
describe_calls(struct function *function, struct pool *pool)
{
	const struct tables *t = &function->plan;
	uint32_t count = 0;

	for (uint32_t i = 0; i < t->count[PLAN_SITES]; i++)
		if ((t->sites[i].flags & SITE_SWITCHES) != 0)
			function->switches_stacks = true;
	for (uint32_t i = 0; i < t->count[PLAN_NODES]; i++)
		count += t->nodes[i].exit == EXIT_TAIL;
	function->tail_callees = POOL_NEW(pool, const char *, count);
	for (uint32_t i = 0; i < t->count[PLAN_NODES]; i++)
		if (t->nodes[i].exit == EXIT_TAIL)
			function->tail_callees[function->tail_callee_count++] =
			    function->sites[t->nodes[i].target].about.name;
}

static void
add_function(struct program *program, struct function *function,
    const struct plan_function *row)
{
	const struct tables *t = &function->plan;
	struct pool *pool = &program->pool;

	function->symbol = tables_text(t, row->symbol);
	function->slot_count = row->slot_count;
	function->has_alias = row->has_alias != 0;
	function->has_token = row->has_token != 0;
	function->about = (struct mt_function){
	    .position = position_at(function->unit, row->position, &nowhere),
	    .index = program->functions.count,
	    .site = program->sites.count,
	    .kinds = row->kinds,
	    .locals = describe_variables(
		function->unit, pool, t->locals, t->count[PLAN_LOCALS]),
	    .block_count = t->count[PLAN_BLOCKS],
	    .edge_count = t->count[PLAN_EDGES],
	    .local_count = t->count[PLAN_LOCALS],
	    .symbol = function->symbol};
	function->about.blocks = describe_blocks(function, pool);
	describe_costs(function, pool);
	function->about.edges = describe_edges(function, pool);
	function->about.flows = describe_flows(function, pool);
	function->about.flow_count = t->count[PLAN_FLOWS];
	add_sites(program, function);
	describe_calls(function, pool);
	VECTOR_PUSH(&program->functions, &function->about);
	program->kinds |= row->kinds;
}

static void
describe_unit(
    struct program *program, struct unit *unit, const struct tables *views)
{
	const struct tables *t = &unit->plan;
	struct pool *pool = &program->pool;

	describe_positions(unit, pool);
	describe_types(unit, pool);
	unit->globals =
	    describe_variables(unit, pool, t->globals, t->count[PLAN_GLOBALS]);
	unit->functions =
	    POOL_NEW(pool, struct function, t->count[PLAN_FUNCTIONS]);
	for (uint32_t i = 0; i < t->count[PLAN_FUNCTIONS]; i++) {
		unit->functions[i].unit = unit;
		unit->functions[i].plan = views[i];
		add_function(program, &unit->functions[i], &t->functions[i]);
	}
}

static int
compare_units(const void *a, const void *b)
{
	const struct unit *x = a, *y = b;

	return memcmp(x->hash, y->hash, sizeof(x->hash));
}

static const struct unit *
add_unit(struct program *program, struct unit key, const struct plan *plan)
{
	struct unit *unit = POOL_NEW(&program->pool, struct unit, 1);

	*unit = key;
	unit->plan = plan->unit;
	describe_unit(program, unit, plan->views);
	if (tsearch(unit, &program->units, compare_units) == NULL)
		fail_for_memory();
	return unit;
}

enum plan_result
program_add(struct program *program, const void *packed, size_t size,
    const struct unit **unit)
{
	XXH128_hash_t hash = XXH3_128bits(packed, size);
	struct unit key = {.hash = {hash.low64, hash.high64}};
	struct unit **known =
	    (struct unit **)tfind(&key, &program->units, compare_units);
	enum plan_result result;
	struct plan plan;

	if (known != NULL) {
		*unit = *known;
		return PLAN_LOADED;
	}
	result =
	    plan_load(&plan, &program->pool, &program->scratch, packed, size);
	if (result == PLAN_LOADED && !plan_is_valid(&plan, &program->scratch))
		result = PLAN_DAMAGED;
	if (result == PLAN_LOADED)
		*unit = add_unit(program, key, &plan);
	pool_clear(&program->scratch);
	return result;
}

void
program_init(struct program *program)
{
	VECTOR_PUSH(&program->sites, &no_site.about);
}

void
program_clear(struct program *program)
{
	tree_clear(&program->units);
	VECTOR_CLEAR(&program->functions);
	VECTOR_CLEAR(&program->sites);
	pool_clear(&program->scratch);
	pool_clear(&program->pool);
}
