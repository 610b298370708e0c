/* The end of a Parquet file, which has its schema and finds its row groups. */
#ifndef PARQUET_FOOTER_H
#define PARQUET_FOOTER_H

#include "export/parquet/column_chunk.h"

#define PARQUET_MAGIC "PAR1"

struct footer {
	GString *row_groups; /* Their descriptions, one after another. */
	size_t row_group_count;
	uint64_t rows;
	uint64_t offset; /* Where the next row group begins in the file. */
};

struct footer footer_new(void);

/* Notes that the chunks of all columns have been written, in order. */
void footer_add(struct footer *, const struct column_chunk *, size_t rows);

/* Appends the rest of the file, and frees the footer. */
void footer_end(struct footer *, GString *out);

#endif
