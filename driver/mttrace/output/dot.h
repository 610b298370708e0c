/* Draws control flow graphs in the language of Graphviz. */
#ifndef OUTPUT_DOT_H
#define OUTPUT_DOT_H

#include "analysis/flow/flow_graphs.h"
#include "input/session.h"

/*
 * Prints one picture of the graphs that ran, or that --fn names. It leaves
 * out what ran less than `min_share` as often as the busiest edge. Returns
 * the number of blocks drawn.
 */
size_t dot_print(
    const struct session *, const GPtrArray *graphs, double min_share);

#endif
