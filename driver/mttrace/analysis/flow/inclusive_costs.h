/* Adds up costs by calling context, so that each call has its callees' too. */
#ifndef ANALYSIS_FLOW_INCLUSIVE_COSTS_H
#define ANALYSIS_FLOW_INCLUSIVE_COSTS_H

#include "input/site_groups.h"
#include "state/calls/context_tree.h"

struct inclusive_costs *inclusive_costs_new(void);
void inclusive_costs_free(struct inclusive_costs *);

/* The context is one of the replay state's. NULL is ignored. */
void inclusive_costs_add(
    struct inclusive_costs *, const struct context *, uint64_t cost);

/*
 * Gives each context's total, but passes over those with an outer call of the
 * same function, so that recursion counts once. Call it only once.
 */
void inclusive_costs_visit(struct inclusive_costs *,
    const struct groups *functions,
    void (*visit)(void *data, const struct context *, uint64_t total),
    void *data);

#endif
