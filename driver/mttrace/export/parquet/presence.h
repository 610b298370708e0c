/* Finds which rows of a group have a cell in each column. */
#ifndef PARQUET_PRESENCE_H
#define PARQUET_PRESENCE_H

#include "export/parquet/row_group.h"

struct presence {
	size_t count; /* Of the rows that have a cell. */
	/* A bit for each row, or NULL if all or none of them have a cell. */
	uint64_t *bits;
};

/* The caller frees each column's `bits` with g_free(). */
void presence_find(const struct row_group *, struct presence[FIELD_COUNT]);

#endif
