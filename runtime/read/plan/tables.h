/* A plan's tables, as rows of the layout that this reader was built with. */
#ifndef READ_PLAN_TABLES_H
#define READ_PLAN_TABLES_H

#include "base/pool.h"
#include "plan.h"

#define TABLE_MEMBER(name, member, row, scope) const row *member;

/* The tables of a unit, or the view that one function has of them. */
struct tables {
	union {
		const char *rows[PLAN_TABLE_COUNT];
		struct {
			PLAN_TABLES(TABLE_MEMBER)
		};
	};
	uint32_t count[PLAN_TABLE_COUNT];
};

struct plan {
	struct tables unit;
	struct tables *views; /* One for each function, in the scratch pool. */
};

enum plan_result { PLAN_LOADED, PLAN_DAMAGED, PLAN_TOO_NEW };

/*
 * Unpacks a plan of any version into the pool. The references in it have still
 * to be validated.
 */
enum plan_result plan_load(struct plan *, struct pool *, struct pool *scratch,
    const void *packed, size_t size);

static inline uint32_t
tables_symbol_count(const struct tables *view)
{
	return view->count[PLAN_LOCALS] + view->count[PLAN_SYMBOLS];
}

static inline const char *
tables_text(const struct tables *tables, uint32_t string)
{
	return string == PLAN_NONE ? "" : tables->strings + string;
}

#endif
