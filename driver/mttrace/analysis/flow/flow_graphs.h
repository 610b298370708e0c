/*
 * Control flow graphs with counts. The copies of a function that different
 * units and binaries hold are one graph, in which blocks are matched by name
 * and source position.
 */
#ifndef ANALYSIS_FLOW_FLOW_GRAPHS_H
#define ANALYSIS_FLOW_FLOW_GRAPHS_H

#include <glib.h>

#include "mttrace.h"

struct graph_block {
	const struct mt_block *block; /* One of the copies. */
	size_t index;		      /* In its graph. */
	uint64_t arrivals, departures;
};

struct graph_edge {
	struct graph_block *from, *to;
	const struct mt_site *site; /* One of the copies. */
	uint64_t count, mispredictions;
};

struct graph {
	const struct mt_position *position;
	GPtrArray *blocks, *edges;
	uint64_t calls;
};

/*
 * The graphs (struct graph *) of the code that was built with `branch` or
 * `counts`. `tally` is from session_tally(). `mispredictions` is by site too,
 * and may be NULL. Free with g_ptr_array_unref().
 */
GPtrArray *graphs_new(const struct mt_program *, const uint64_t *tally,
    const uint64_t *mispredictions);

/*
 * The edges that pass the filters and have at least a share of the count of the
 * busiest such edge. Free with g_ptr_array_unref().
 */
GPtrArray *graphs_edges(
    const GPtrArray *graphs, const bool *site_passes, double min_share);

/*
 * How often a block ran. The two sides differ where control came or went by
 * no edge: a return, longjmp(), fork(), or the bounds of a recording.
 */
static inline uint64_t
graph_block_runs(const struct graph_block *block)
{
	return MAX(block->arrivals, block->departures);
}

#endif
