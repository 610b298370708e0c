/* The inside of a table, shared by table.c, which fills it, and answer.c. */
#ifndef OUTPUT_TABLE_CELLS_H
#define OUTPUT_TABLE_CELLS_H

#include "output/table.h"

struct cell {
	const char *text; /* Or a place's file. */
	union {
		uint64_t number; /* Or a place's line. */
		double real;
	};
	bool blank;
};

struct table {
	struct column *columns;
	size_t width;
	GArray *cells;
	GStringChunk *strings;
};

static inline const struct cell *
table_row(const struct table *table, size_t row)
{
	return &g_array_index(table->cells, struct cell, row * table->width);
}

#endif
