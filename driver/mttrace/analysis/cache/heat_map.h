/*
 * Counts touches of cache lines by address and by time, in a grid of bounded
 * size: its rows and columns merge in pairs whenever it is full. Only rows that
 * were touched exist, and time is measured in touches.
 */
#ifndef ANALYSIS_CACHE_HEAT_MAP_H
#define ANALYSIS_CACHE_HEAT_MAP_H

#include <glib.h>

#include "analysis/analysis.h"

enum { HEAT_ROWS = 256, HEAT_COLUMNS = 512 };

/* Finds the candidate with a majority, if there is one, in constant space. */
struct vote {
	const void *leader;
	uint64_t lead;
};

struct heat_row {
	uint64_t number;    /* Its address >> row_shift. */
	struct vote object; /* Among struct object. */
	uint64_t touches[HEAT_COLUMNS];
};

/* Of one process: the addresses of two have nothing in common. */
struct heat_grid {
	const struct mt_process *process;
	uint64_t touches;
	unsigned row_shift, column_shift;
	GPtrArray *rows;
	struct vote functions[HEAT_COLUMNS]; /* Among interned names. */
};

struct heat *heat_new(const struct mt_program *);
void heat_free(struct heat *);

struct analysis *heat_analysis(struct heat *);

/* The grid with the most touches, with its rows in order of address. */
const struct heat_grid *heat_finish(struct heat *);

static inline size_t
heat_columns(const struct heat_grid *grid)
{
	return grid->touches == 0 ?
	    0 :
	    ((grid->touches - 1) >> grid->column_shift) + 1;
}

#endif
