/* The cache model's answers, as tables. */
#ifndef OUTPUT_COSTS_CACHE_TABLE_H
#define OUTPUT_COSTS_CACHE_TABLE_H

#include "analysis/cache/misses.h"
#include "output/table.h"

/* What the tables show. */
struct cache_view {
	const struct mt_program *program;
	const struct cache_geometry *geometry; /* One for each level. */
	struct cache_extras extras;
	unsigned keys;
	uint64_t instructions; /* 0 if they were not counted. */
	struct miss_counts total;
};

/* A row for each level, with no extras. */
struct table *level_table(
    const struct cache_geometry *, const struct miss_counts *total);

/* A row for each level. */
struct table *cache_level_table(const struct cache_view *);

/* A row for each level, that says why it missed. Only text needs it. */
struct table *cache_cause_table(const struct cache_view *);

/* One row about the TLB. */
struct table *cache_tlb_table(const struct cache_view *);

/* A row for each struct miss_row. */
struct table *cache_row_table(const struct cache_view *, const GArray *rows);

/*
 * Fills a cell with a stack of positions, which may be NULL. For people it is
 * short, and has only the lines that `keys` charge.
 */
void table_stack(struct table *, const GPtrArray *positions, unsigned keys,
    bool is_for_people);

#endif
