/* A table of typed cells, which can then be printed in any format. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include <glib.h>

#include "mttrace.h"

/* Each type says which function fills its cells, and how text shows them. */
enum column_type {
	COLUMN_TEXT,	 /* Filled by table_text(). */
	COLUMN_FUNCTION, /* table_text(): shortened if it is long. */
	COLUMN_BLOCK,	 /* table_text(): with no mangled symbol in it. */
	COLUMN_JSON,	 /* table_text(), of a JSON list or object. */
	COLUMN_COUNT,	 /* table_number(): 1,234,567. */
	COLUMN_NUMBER,	 /* table_number(): 1234567, for lines and pids. */
	COLUMN_CHANGE,	 /* table_number(), of a signed number: +1,234. */
	COLUMN_BYTES,	 /* table_number(): 1.2 MiB. */
	COLUMN_DURATION, /* table_number(), of nanoseconds: 1.23 ms. */
	COLUMN_ADDRESS,	 /* table_number(): 0x12d687, a string in JSON. */
	COLUMN_BOOLEAN,	 /* table_number(): yes or no. */
	COLUMN_REAL,	 /* table_real(): 0.25. */
	COLUMN_SHARE,	 /* table_real(), of 0 to 1: 25.0%. */
	COLUMN_GROWTH,	 /* table_real(), of a signed share: +25.0%. */
	/*
	 * table_place(): FILE:LINE. CSV and JSON have two fields, KEYfile and
	 * KEYline, so the key is usually empty.
	 */
	COLUMN_PLACE
};

/*
 * A key such as "before.misses" is a member of the object "before" in JSON, and
 * "before_misses" in CSV. The columns of one such object must be adjacent.
 */
struct column {
	const char *key;   /* In CSV and JSON; NULL leaves it out of them. */
	const char *title; /* In text; NULL leaves it out. */
	enum column_type type;
};

/* For a key or a title that only some answers have. */
#define SHOWN_IF(is_shown, name) ((is_shown) ? (name) : NULL)

struct cell {
	const char *text; /* The file, in a COLUMN_PLACE. */
	union {
		uint64_t number; /* The line, in a COLUMN_PLACE. */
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

/* Copies the array of columns, but not their strings. */
struct table *table_new(const struct column *, size_t count);
void table_free(struct table *);

/* Removes all the rows. */
void table_clear(struct table *);

/* Each of these fills the next cell. When a row is full, the next begins. */
void table_text(struct table *, const char *); /* Copies it. */
void table_number(struct table *, uint64_t);
void table_real(struct table *, double);
void table_place(struct table *, const struct mt_position *); /* Or NULL. */
void table_blank(struct table *); /* In any column; null in JSON. */

/* Adds the number if `is_known`, and otherwise a blank. */
void table_number_if(struct table *, bool is_known, uint64_t);

/* Adds part / whole as a real, or a blank if `whole` is 0. */
void table_ratio(struct table *, uint64_t part, uint64_t whole);

size_t table_rows(const struct table *);

/* Sorts by a column of numbers, greatest first. The sort is stable. */
void table_sort(struct table *, const char *key);

#endif
