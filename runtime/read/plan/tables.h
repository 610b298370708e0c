/* A plan's tables, as rows in memory. */
#ifndef READ_TABLES_H
#define READ_TABLES_H

#include <stdbool.h>

#include "base/pool.h"
#include "plan.h"

/* Those of a unit, or the view that one function has of them. */
struct tables {
	union {
		const char *rows[PLAN_TABLE_COUNT];
		struct {
			const char *strings;
			const struct plan_position *positions;
			const struct plan_type *types;
			const struct plan_member *members;
			const struct plan_variable *globals;
			const struct plan_function *functions;
			const struct plan_block *blocks;
			const uint32_t *lines;
			const struct plan_edge *edges;
			const struct plan_site *sites;
			const struct plan_field *fields;
			const struct plan_variable *locals;
			const uint32_t *symbols;
			const struct plan_group *groups;
			const struct plan_live *lives;
			const struct plan_node *nodes;
			const struct plan_step *steps;
			const struct plan_operand *operands;
			const struct plan_arc *arcs;
		};
	};
	uint32_t count[PLAN_TABLE_COUNT];
};

/*
 * Unpacks a plan into the pool. Returns false unless it is sound: after that,
 * no reference in it needs checking.
 */
bool tables_load(struct tables *, struct pool *, struct pool *scratch,
    const void *plan, size_t size);

/* A view of no rows, from which to advance to the first function's. */
struct tables tables_first_view(const struct tables *unit);
void tables_advance(struct tables *view, const struct plan_function *next);

static inline uint32_t
tables_symbol_count(const struct tables *view)
{
	return view->count[PLAN_LOCALS] + view->count[PLAN_SYMBOLS];
}

#endif
