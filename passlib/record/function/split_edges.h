/* Splits edges of the control-flow graph, by putting an empty block on each. */
#ifndef PASSLIB_SPLIT_EDGES_H
#define PASSLIB_SPLIT_EDGES_H

#include "record/function/cfg.h"

bool edge_can_split(const struct edge *);

/* Splits each edge that has `needs_split`. Phis are replaced by new ones. */
void split_marked_edges(struct cfg *, struct ir *);

#endif
