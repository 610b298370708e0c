/*
 * Counts touches of cache lines by address and by time, in a grid of bounded
 * size: its rows and columns merge in pairs whenever it is full. Only rows that
 * were touched exist, and time is measured in touches. All counts are of a
 * sample, in which each touch stands for `period` of them.
 */
#ifndef ANALYSIS_CACHE_HEAT_MAP_H
#define ANALYSIS_CACHE_HEAT_MAP_H

#include <glib.h>

#include "analysis/analysis.h"

enum { HEAT_ROWS = 256, HEAT_COLUMNS = 512 };

/*
 * `object` was touched in the cell, and had the majority of its touches if any
 * did. `lead` is that of the Boyer-Moore vote which finds it.
 */
struct heat_cell {
	const struct object *object;
	uint32_t touches, lead;
};

struct heat_row {
	uint64_t number; /* Its address >> row_shift. */
	struct heat_cell cells[HEAT_COLUMNS];
};

/* A grid is of one process, because the addresses of two are unrelated. */
struct heat_grid {
	const struct mt_process *process;
	uint64_t touches;
	unsigned row_shift, column_shift;
	GPtrArray *rows;
	GArray *stacks;	      /* The call stacks of some touches, in order. */
	unsigned stack_shift; /* About one touch in 2^stack_shift has one. */
};

/* A function of the user's that was on the stack for a share of the touches. */
struct heat_phase {
	const char *function; /* NULL if none was there for most of them. */
	double share;
};

struct heat *heat_new(const struct mt_program *, uint32_t period);
void heat_free(struct heat *);

struct analysis *heat_analysis(struct heat *);

/* The grid with the most touches, with its rows in order of address. */
const struct heat_grid *heat_finish(struct heat *);

/* All of a row's cells as one. */
struct heat_cell heat_row_total(const struct heat_row *);

/* The innermost such function, in `count` columns from `first`. */
struct heat_phase heat_phase(const struct heat *, size_t first, size_t count);

static inline bool
heat_cell_is_mixed(const struct heat_cell *cell)
{
	return cell->lead != cell->touches;
}

static inline size_t
heat_columns(const struct heat_grid *grid)
{
	return grid->touches == 0 ?
	    0 :
	    ((grid->touches - 1) >> grid->column_shift) + 1;
}

#endif
