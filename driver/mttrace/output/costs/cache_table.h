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

/* An object and a stack each have a whole form, and a short one for text. */
/* clang-format off */
#define OBJECT_AND_STACK_COLUMNS(has_object, has_stack) \
	{SHOWN_IF(has_object, "kind"), SHOWN_IF(has_object, "kind"), COLUMN_TEXT}, \
	{SHOWN_IF(has_object, "object"), NULL, COLUMN_TEXT}, \
	{NULL, SHOWN_IF(has_object, "object"), COLUMN_TEXT}, \
	{SHOWN_IF(has_stack, "stack"), NULL, COLUMN_TEXT}, \
	{NULL, SHOWN_IF(has_stack, "stack"), COLUMN_TEXT}
/* clang-format on */

/*
 * Fills those two cells of a stack, which stay empty unless `keys` has
 * MISS_BY_STACK. The short form has only the lines that `keys` charge.
 */
void table_stack(struct table *, const struct mt_program *,
    const struct context *, uint32_t site, unsigned keys);

#endif
