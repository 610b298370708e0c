/* The costs of two runs side by side, as tables. */
#ifndef OUTPUT_COSTS_CHANGE_TABLE_H
#define OUTPUT_COSTS_CHANGE_TABLE_H

#include "analysis/compare/changes.h"
#include "output/table.h"

/* The words of --measure, in order, and then NULL. */
extern const char *const measure_names[MEASURE_COUNT + 1];

struct change_view {
	const struct mt_program *programs[RUN_COUNT];
	struct measures totals[RUN_COUNT];
	unsigned keys;
	unsigned measures;    /* Those that both runs recorded. */
	enum measure measure; /* The one that text shows for each row. */
};

/* For text: a row for each measure. */
struct table *change_summary_table(const struct change_view *);

/* For CSV and JSON: the same in one row. */
struct table *change_fact_table(const struct change_view *);

/* A row for each of the first `count` struct change. */
struct table *change_row_table(
    const struct change_view *, const GPtrArray *changes, size_t count);

#endif
