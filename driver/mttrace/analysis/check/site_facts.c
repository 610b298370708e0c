#include "analysis/check/site_facts.h"

#include <string.h>

#include "libc_table.h"

void
site_table_init(
    struct site_table *table, const struct mt_program *program, size_t capacity)
{
	*table = (struct site_table){.program = program,
	    .traits = g_new0(uint16_t, capacity),
	    .values = g_new0(uint64_t, capacity),
	    .facts = g_new0(struct site_facts, capacity),
	    .functions = g_ptr_array_new(),
	    .allocators = g_hash_table_new(g_str_hash, g_str_equal),
	    .common_kinds = ~0u};
	table->facts[0].base_slot = table->facts[0].own_slot = NO_SLOT;
}

void
site_table_clear(struct site_table *table)
{
	for (unsigned i = 0; i < table->functions->len; i++) {
		struct function_facts *function = table->functions->pdata[i];

		g_free(function->is_private);
		g_free(function->pattern.bytes);
		g_free(function);
	}
	g_ptr_array_unref(table->functions);
	g_hash_table_unref(table->allocators);
	g_free(table->traits);
	g_free(table->values);
	g_free(table->facts);
}

static bool
is_block_copy(const char *name)
{
	return g_str_has_prefix(name, "llvm.memcpy") ||
	    g_str_has_prefix(name, "llvm.memmove") ||
	    (libc_effects(name) & (LIBC_COPIES | LIBC_BUILTIN)) ==
	    (LIBC_COPIES | LIBC_BUILTIN);
}

static bool
reads_only_strings(const struct libc_function *row)
{
	for (size_t i = 0; i < LIBC_RANGES_MAX; i++) {
		enum libc_measure measure = row->ranges[i].measure;

		if (measure != LIBC_NO_RANGE && !row->ranges[i].is_write &&
		    measure != LIBC_STRING && measure != LIBC_WIDE_STRING &&
		    measure != LIBC_COMPARED && measure != LIBC_CASE_COMPARED &&
		    measure != LIBC_PATH && measure != LIBC_FOUND &&
		    measure != LIBC_RETURNED_NUL && measure != LIBC_MATCHED &&
		    measure != LIBC_NUMBER)
			return false;
	}
	return true;
}

static enum access_role
role_of_read(const char *name)
{
	const struct libc_function *row = libc_find(name);

	if (row == NULL)
		return ROLE_INSPECTS;
	/* A socket's address has padding that nothing reads. */
	if ((row->effects & LIBC_OUTPUTS) && strcmp(name, "sendto") != 0)
		return ROLE_OUTPUTS;
	if (reads_only_strings(row))
		return ROLE_SCANS;
	return strstr(name, "cmp") != NULL ? ROLE_COMPARES : ROLE_INSPECTS;
}

static enum access_role
role_of(const struct mt_site *site)
{
	if (site->family == MT_THREAD_LOCAL)
		return ROLE_THREAD_LOCAL;
	if ((site->kind != MT_LOAD && site->kind != MT_STORE &&
		site->event_kind != MT_SYNC) ||
	    strcmp(site->name, "load") == 0 || strcmp(site->name, "store") == 0)
		return ROLE_PLAIN;
	if (site->event_kind == MT_SYNC)
		return strcmp(site->name, "cmpxchg") == 0 ? ROLE_MAY_WRITE :
							    ROLE_UPDATES;
	if (is_block_copy(site->name))
		return site->kind == MT_LOAD ? ROLE_COPIES_FROM :
					       ROLE_COPIES_TO;
	return site->kind == MT_LOAD ? role_of_read(site->name) : ROLE_PLAIN;
}

/* An output's bytes are logged after its call, which may wake a thread. */
static bool
cannot_race(const struct mt_site *site)
{
	return (site->provenance & (MT_PRIVATE | MT_SPECULATED)) != 0 ||
	    (site->kind == MT_LOAD && strcmp(site->name, "load") != 0 &&
		(libc_effects(site->name) & LIBC_WAKES));
}

static unsigned
traits_of_access(const struct mt_site *site, enum access_role role)
{
	unsigned traits = cannot_race(site) ? ACCESS_CANNOT_RACE : 0;

	if (site->provenance & MT_WALKS)
		traits |= strcmp(site->name, "store") == 0 ?
		    ACCESS_WALKS | ACCESS_MAKES_RUNS :
		    ACCESS_WALKS;
	if (site->provenance & MT_BOUNDED)
		traits |= ACCESS_IS_BOUNDED;
	if (site->provenance & MT_OPEN_ENDED)
		traits |= ACCESS_NEEDS_ALL_CHECKS;
	if (role == ROLE_COPIES_FROM || role == ROLE_COPIES_TO)
		traits |= ACCESS_COPIES;
	return traits;
}

static void
add_site(
    struct site_table *table, struct function_facts *function, uint32_t index)
{
	const struct mt_site *site = table->program->sites[index];
	struct site_facts *facts = &table->facts[index];

	*facts = (struct site_facts){.role = role_of(site),
	    .provenance = site->provenance,
	    .order = site->order,
	    .base_slot = NO_SLOT,
	    .own_slot = NO_SLOT,
	    .direct_from = *site->name != '\0' ? site->owner->site : 0};
	if (site->kind == MT_LOAD || site->event_kind == MT_CALL)
		table->values[index] =
		    mask_of_value(value_key(MT_FROM_SITE, index));
	if (site->kind == MT_LOAD || site->kind == MT_STORE)
		table->traits[index] = traits_of_access(site, facts->role);
	if (site->event_kind == MT_BOUND && site->code <= MT_BOUND_OF_ACCESS &&
	    !(site->provenance & MT_NO_BOUND))
		table->traits[index] = BOUND_IS_ORDINARY;
	if ((site->provenance & MT_PRIVATE) && site->local != NULL)
		function->is_private[site->local - site->owner->locals] = true;
	if (site->family == MT_POOL &&
	    strcmp(site->position->function, "main") != 0)
		g_hash_table_add(
		    table->allocators, (void *)site->position->function);
	table->frees_from_pools |=
	    site->family == MT_POOL && site->kind == MT_FREE;
}

/* Returns the slot for the bound that a flow's source sets, if one is free. */
static unsigned
slot_of_source(
    struct site_table *table, const struct mt_flow *flow, unsigned *next_slot)
{
	if (flow->source == MT_FROM_ARGUMENT)
		return flow->from < MT_BOUND_ARGUMENTS ? flow->from : NO_SLOT;
	if (flow->source != MT_FROM_SITE)
		return NO_SLOT;
	struct site_facts *from = &table->facts[flow->from];
	enum mt_kind kind = table->program->sites[flow->from]->event_kind;

	if (from->own_slot == NO_SLOT && *next_slot < BOUND_SLOTS) {
		from->own_slot = (*next_slot)++;
		if (kind == MT_BOUND)
			table->traits[flow->from] = 0;
		else if (kind == MT_CALL)
			table->traits[flow->from] |=
			    TRAIT_OF_SLOT(from->own_slot);
	}
	return from->own_slot;
}

static void
add_flow(
    struct site_table *table, const struct mt_flow *flow, unsigned *next_slot)
{
	struct site_facts *facts = &table->facts[flow->site];

	if (facts->flow_count++ == 0)
		facts->flows = flow;
	if (flow->way > MT_MASKED)
		return;
	if (flow->source == MT_FROM_SITE && flow->way == MT_COPIED &&
	    flow->use < MT_FLOW_BASE && flow->use != MT_FLOW_ADDRESS &&
	    flow->use != MT_FLOW_CONDITION)
		table->facts[flow->from].is_handed_on = true;
	if (flow->use < MT_FLOW_BASE) {
		table->values[flow->site] |=
		    mask_of_value(value_key(flow->source, flow->from));
	} else if (flow_is_from_argument_bound(table->program, flow)) {
		table->traits[flow->site] |= CALL_HAS_BOUNDS;
	} else {
		unsigned slot = slot_of_source(table, flow, next_slot);

		if (flow->use != MT_FLOW_ARGUMENT_BASE) {
			facts->base_slot = slot;
			table->traits[flow->site] &= ~TRAITS_OF_SLOTS;
		}
		if (slot != NO_SLOT)
			table->traits[flow->site] |= TRAIT_OF_SLOT(slot);
	}
}

/* An edge depends on its block's condition, and replaces its target's phis. */
static void
link_edges(struct site_table *table, const struct mt_function *function)
{
	g_autofree uint64_t *tested = g_new0(uint64_t, function->block_count);
	g_autofree uint64_t *merged = g_new0(uint64_t, function->block_count);

	for (size_t i = 0; i < function->flow_count; i++) {
		const struct mt_flow *flow = &function->flows[i];
		const struct mt_edge *edge =
		    table->program->sites[flow->site]->edge;

		if (edge != NULL && flow->use == MT_FLOW_CONDITION)
			tested[edge->from - function->blocks] |=
			    mask_of_value(value_key(flow->source, flow->from));
		if (edge != NULL && flow->use == MT_FLOW_PHI)
			merged[edge->to - function->blocks] |=
			    mask_of_value(value_key(MT_FROM_PHI, flow->index));
	}
	for (size_t i = 0; i < function->edge_count; i++) {
		const struct mt_edge *edge = &function->edges[i];

		table->values[edge->site] |=
		    tested[edge->from - function->blocks] |
		    merged[edge->to - function->blocks];
	}
}

/* Only the slow path notes which blocks a pool has cleared. */
static void
watch_pool_stores(struct site_table *table, const struct mt_function *function)
{
	const struct mt_program *program = table->program;

	for (uint32_t i = function->site;
	    g_hash_table_size(table->allocators) != 0 &&
	    i < program->site_count && program->sites[i]->owner == function;
	    i++)
		if (program->sites[i]->kind == MT_STORE &&
		    site_is_in_allocator(table, i))
			table->traits[i] |= ACCESS_NEEDS_ALL_CHECKS;
}

static bool
is_library_allocator(const char *symbol)
{
	const struct libc_function *row = libc_find(symbol);

	return row != NULL && row->block.family != MT_NO_FAMILY;
}

struct function_facts *
site_table_add(struct site_table *table, const struct mt_function *function)
{
	const struct mt_program *program = table->program;
	struct function_facts *facts = g_new0(struct function_facts, 1);
	const char *symbol = function->position->symbol;
	unsigned next_slot = MT_BOUND_ARGUMENTS;

	facts->function = function;
	facts->is_private = g_new0(bool, function->local_count);
	facts->is_opaque = !(function->kinds & MT_TRACE_MEM);
	facts->is_main = strcmp(symbol, "main") == 0;
	for (uint32_t i = function->site;
	    i < program->site_count && program->sites[i]->owner == function;
	    i++)
		add_site(table, facts, i);
	for (size_t i = 0; i < function->flow_count; i++)
		add_flow(table, &function->flows[i], &next_slot);
	link_edges(table, function);
	watch_pool_stores(table, function);
	if (is_library_allocator(symbol)) {
		g_hash_table_add(
		    table->allocators, (void *)function->position->function);
		facts->is_malloc = symbol[0] != '_';
		table->replaces_new |= !facts->is_malloc;
		table->has_own_malloc |= facts->is_malloc;
	}
	if (!facts->is_opaque && !facts->is_malloc)
		table->traits[function->site] = ENTRY_IS_ORDINARY;
	table->common_kinds &= function->kinds;
	g_ptr_array_add(table->functions, facts);
	return table->facts[function->site].function = facts;
}

bool
site_is_in_allocator(const struct site_table *table, uint32_t site)
{
	for (const struct mt_position *at =
		 table->program->sites[site]->position;
	    at != NULL; at = at->inlined_at)
		if (g_hash_table_contains(table->allocators, at->function))
			return true;
	return false;
}
