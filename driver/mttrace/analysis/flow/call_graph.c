#include "analysis/flow/call_graph.h"

#include "analysis/flow/inclusive_costs.h"

struct builder {
	const struct session *session;
	const struct groups *functions;
	GHashTable *index;
	GPtrArray *entries;
	unsigned level; /* Of the misses that are being added. */
};

static unsigned
entry_hash(const void *key)
{
	const struct call_entry *entry = key;

	return entry->site * 1000003 + entry->callee;
}

static int
entry_equal(const void *first, const void *second)
{
	const struct call_entry *a = first, *b = second;

	return a->site == b->site && a->callee == b->callee;
}

static struct call_entry *
entry_at(struct builder *builder, uint32_t site, uint32_t callee)
{
	struct call_entry wanted = {.site = site, .callee = callee};
	struct call_entry *entry = g_hash_table_lookup(builder->index, &wanted);

	if (entry == NULL) {
		uint32_t owner =
		    builder->session->program->sites[site]->owner->site;

		wanted.function = builder->functions->of_site[owner];
		entry = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(builder->index, entry);
		g_ptr_array_add(builder->entries, entry);
	}
	return entry;
}

/* A call that came through untraced code is placed at its parent's entry. */
static struct call_entry *
arc_at(struct builder *builder, uint32_t parent, uint32_t caller, uint32_t site)
{
	const struct mt_site *const *sites = builder->session->program->sites;

	return entry_at(builder,
	    sites[caller]->owner == sites[parent]->owner ? caller : parent,
	    builder->functions->of_site[site] + 1);
}

static void
end_call(void *data, const struct call_step *step)
{
	struct builder *builder = data;
	const struct call *call = step->call;
	struct call_entry *arc;

	if (!builder->session->site_passes[call->site])
		return;
	if (call->self.ns != 0)
		entry_at(builder, call->site, 0)->costs.of[COST_NS] +=
		    call->self.ns;
	if (step->parent == NULL)
		return;
	arc = arc_at(builder, step->parent->site, call->caller, call->site);
	arc->calls += call->is_counted;
	for (size_t i = 0; call->is_outermost && i < COST_COUNT; i++)
		arc->costs.of[i] += call->costs[i];
}

static void
add_own_counts(struct builder *builder, const uint64_t *tally)
{
	static const uint8_t cost_of[MT_CALL + 1] = {[MT_LOAD] = COST_LOADS,
	    [MT_STORE] = COST_STORES,
	    [MT_BRANCH] = COST_BRANCHES,
	    [MT_ENTER] = COST_CALLS};
	const struct mt_program *program = builder->session->program;

	for (uint32_t i = 1; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];
		enum cost cost = cost_of[site->kind];

		if (cost == COST_NS || tally[i] == 0 ||
		    !builder->session->site_passes[i] ||
		    (cost == COST_CALLS &&
			function_is_continuation(site->owner)))
			continue;
		entry_at(builder, i, 0)->costs.of[cost] = tally[i];
	}
}

static void
add_arc_misses(void *data, const struct context *context, uint64_t misses)
{
	struct builder *builder = data;

	if (context->parent != NULL &&
	    builder->session->site_passes[context->site])
		arc_at(builder, context->parent->site, context->caller,
		    context->site)
		    ->costs.misses[builder->level] += misses;
}

static void
add_misses(struct builder *builder, const GArray *rows, unsigned level)
{
	struct inclusive_costs *costs = inclusive_costs_new();

	for (size_t i = 0; i < rows->len; i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);
		uint64_t misses = miss_count(&row->counts, level);

		if (misses == 0 || row->site == 0)
			continue;
		entry_at(builder, row->site, 0)->costs.misses[level] += misses;
		inclusive_costs_add(costs, row->context, misses);
	}
	builder->level = level;
	inclusive_costs_visit(
	    costs, builder->functions, add_arc_misses, builder);
	inclusive_costs_free(costs);
}

static int
by_function_and_site(const void *first, const void *second)
{
	const struct call_entry *a = *(void *const *)first,
				*b = *(void *const *)second;

	if (a->function != b->function)
		return a->function < b->function ? -1 : 1;
	return (a->site > b->site) - (a->site < b->site);
}

GPtrArray *
call_graph_new(struct session *session, struct groups *functions,
    const struct cache_geometry geometry[CACHE_LEVELS])
{
	static const struct call_visitor visitor = {
	    .wanted = MT_WANT_ACCESSES | MT_WANT(MT_BRANCH), .end = end_call};
	g_autoptr(GHashTable) index = g_hash_table_new(entry_hash, entry_equal);
	struct builder builder = {session, functions, index,
	    g_ptr_array_new_with_free_func(g_free), 0};
	struct misses *misses =
	    misses_new(session->program, geometry, MISS_BY_CONTEXT);
	g_autofree uint64_t *tally = NULL;
	g_autoptr(GArray) rows = NULL;

	analyses_run(session,
	    (struct analysis *[]){
		call_walk_new(session, functions, &visitor, &builder),
		misses_analysis(misses), NULL});
	tally = session_tally(session);
	groups_update(functions);
	add_own_counts(&builder, tally);
	rows = misses_rows(misses, MISS_BY_CONTEXT);
	for (unsigned level = 0; level < CACHE_LEVELS; level++)
		add_misses(&builder, rows, level);
	misses_free(misses);
	g_ptr_array_sort(builder.entries, by_function_and_site);
	return builder.entries;
}
