/*
 * Encodes each column of a row group as Parquet's pages. Indices and lengths
 * take whole bytes, because Zstandard finds repeats only at the bounds of
 * bytes.
 */
#ifndef PARQUET_COLUMN_CHUNK_H
#define PARQUET_COLUMN_CHUNK_H

#include "export/parquet/row_group.h"

/* These numbers are Parquet's. */
enum encoding {
	ENCODING_PLAIN = 0,
	ENCODING_RLE = 3,
	ENCODING_DELTA_BYTE_ARRAY = 7,
	ENCODING_RLE_DICTIONARY = 8
};

struct column_chunk {
	GString *pages; /* Any dictionary, and then one page of data. */
	size_t dictionary_size, uncompressed_size;
	enum encoding encoding;
	size_t nulls;
	GString *least, *greatest; /* In the plain encoding; NULL if unknown. */
};

/* It keeps its buffers from one row group to the next. */
struct encoder *encoder_new(void);
void encoder_free(struct encoder *);

/* Makes a chunk for each column, which the caller clears. */
void encoder_run(struct encoder *, const struct row_group *,
    struct column_chunk[FIELD_COUNT]);
void column_chunk_clear(struct column_chunk *);

#endif
