/*
 * Encodes one column of a row group as Parquet's pages. Indices and lengths
 * take whole bytes, because Zstandard finds repeats only at the bounds of
 * bytes.
 */
#ifndef PARQUET_COLUMN_CHUNK_H
#define PARQUET_COLUMN_CHUNK_H

#include <zstd.h>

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

void column_chunk_encode(
    struct column_chunk *, const struct row_group *, enum field, ZSTD_CCtx *);
void column_chunk_clear(struct column_chunk *);

#endif
