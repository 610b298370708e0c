#include "analysis/flow/flow_graphs.h"

#include "input/site_groups.h"

/* The copies of one function, and what they have been merged into so far. */
struct merger {
	struct graph *graph;
	GHashTable *blocks; /* By a string of name and position. */
	GHashTable *edges;  /* By their ends. */
};

static unsigned
edge_hash(const void *key)
{
	const struct graph_edge *edge = key;

	return edge->from->index * 1000003 + edge->to->index;
}

static int
edge_equal(const void *first, const void *second)
{
	const struct graph_edge *a = first, *b = second;

	return a->from == b->from && a->to == b->to;
}

static void
graph_free(void *data)
{
	struct graph *graph = data;

	g_ptr_array_unref(graph->blocks);
	g_ptr_array_unref(graph->edges);
	g_free(graph);
}

static struct merger *
merger_new(const struct mt_position *position)
{
	struct merger *merger = g_new(struct merger, 1);

	merger->graph = g_new(struct graph, 1);
	*merger->graph = (struct graph){.position = position,
	    .blocks = g_ptr_array_new_with_free_func(g_free),
	    .edges = g_ptr_array_new_with_free_func(g_free)};
	merger->blocks =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	merger->edges = g_hash_table_new(edge_hash, edge_equal);
	return merger;
}

static void
merger_free(void *data)
{
	struct merger *merger = data;

	g_hash_table_unref(merger->blocks);
	g_hash_table_unref(merger->edges);
	g_free(merger);
}

static struct graph_block *
merge_block(struct merger *merger, const struct mt_block *block)
{
	GPtrArray *blocks = merger->graph->blocks;
	g_autofree char *key = g_strdup_printf("%s\n%s\n%u", block->name,
	    block->position->symbol, block->position->line);
	struct graph_block *merged = g_hash_table_lookup(merger->blocks, key);

	if (merged == NULL) {
		merged = g_new(struct graph_block, 1);
		*merged =
		    (struct graph_block){.block = block, .index = blocks->len};
		g_hash_table_insert(
		    merger->blocks, g_steal_pointer(&key), merged);
		g_ptr_array_add(blocks, merged);
	}
	return merged;
}

static void
merge_edge(struct merger *merger, struct graph_edge edge)
{
	struct graph_edge *merged = g_hash_table_lookup(merger->edges, &edge);

	edge.from->departures += edge.count;
	edge.to->arrivals += edge.count;
	if (merged != NULL) {
		merged->count += edge.count;
		merged->mispredictions += edge.mispredictions;
		return;
	}
	merged = g_memdup2(&edge, sizeof(edge));
	g_hash_table_add(merger->edges, merged);
	g_ptr_array_add(merger->graph->edges, merged);
}

static void
merge_function(struct merger *merger, const struct mt_program *program,
    const struct mt_function *function, const uint64_t *tally,
    const uint64_t *mispredictions)
{
	g_autofree struct graph_block **blocks =
	    g_new(struct graph_block *, function->block_count);

	for (size_t i = 0; i < function->block_count; i++)
		blocks[i] = merge_block(merger, &function->blocks[i]);
	merger->graph->calls += tally[function->site];
	blocks[0]->arrivals += tally[function->site];
	for (size_t i = 0; i < function->edge_count; i++) {
		const struct mt_edge *edge = &function->edges[i];

		merge_edge(merger,
		    (struct graph_edge){blocks[edge->from - function->blocks],
			blocks[edge->to - function->blocks],
			program->sites[edge->site], tally[edge->site],
			mispredictions != NULL ? mispredictions[edge->site] :
						 0});
	}
}

/* A continuation has its function's name, but blocks of its own. */
static const char *
graph_key(const struct mt_function *function)
{
	const char *key = position_key(function->position, GROUP_BY_FUNCTION);
	g_autofree char *longer = NULL;

	if (!function_is_continuation(function))
		return key;
	longer = g_strconcat(key, function->symbol, NULL);
	return g_intern_string(longer);
}

GPtrArray *
graphs_new(const struct mt_program *program, const uint64_t *tally,
    const uint64_t *mispredictions)
{
	GPtrArray *graphs = g_ptr_array_new_with_free_func(graph_free);
	g_autoptr(GHashTable) mergers =
	    g_hash_table_new_full(NULL, NULL, NULL, merger_free);

	for (size_t i = 0; i < program->function_count; i++) {
		const struct mt_function *function = program->functions[i];
		const char *key;
		struct merger *merger;

		if ((function->kinds & (MT_TRACE_BRANCH | MT_TRACE_COUNTS)) ==
			0 ||
		    function->block_count == 0)
			continue;
		key = graph_key(function);
		if ((merger = g_hash_table_lookup(mergers, key)) == NULL) {
			merger = merger_new(function->position);
			g_hash_table_insert(mergers, (void *)key, merger);
			g_ptr_array_add(graphs, merger->graph);
		}
		merge_function(
		    merger, program, function, tally, mispredictions);
	}
	return graphs;
}

GPtrArray *
graphs_edges(const GPtrArray *graphs, const bool *site_passes, double min_share)
{
	g_autoptr(GPtrArray) passing = g_ptr_array_new();
	GPtrArray *edges = g_ptr_array_new();
	uint64_t busiest = 0;

	for (size_t i = 0; i < graphs->len; i++) {
		const struct graph *graph = graphs->pdata[i];

		for (size_t j = 0; j < graph->edges->len; j++) {
			struct graph_edge *edge = graph->edges->pdata[j];

			if (site_passes[edge->site->edge->site]) {
				busiest = MAX(busiest, edge->count);
				g_ptr_array_add(passing, edge);
			}
		}
	}
	for (size_t i = 0; i < passing->len; i++) {
		struct graph_edge *edge = passing->pdata[i];

		if ((double)edge->count >= min_share * (double)busiest)
			g_ptr_array_add(edges, edge);
	}
	return edges;
}
