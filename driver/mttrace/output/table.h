/* Tables, and the answers that are made of them, as text, CSV or JSON. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include <glib.h>

#include "input/request.h"
#include "mttrace.h"

/* How text shows a cell. CSV and JSON have the bare number. */
enum column_type {
	COLUMN_TEXT,	 /* Filled by table_text(). */
	COLUMN_FUNCTION, /* table_text(): shortened if it is long. */
	COLUMN_BLOCK,	 /* table_text(): with no mangled symbol in it. */
	COLUMN_COUNT,	 /* table_number(): 1,234,567. */
	COLUMN_NUMBER,	 /* table_number(): 1234567, for lines and pids. */
	COLUMN_BYTES,	 /* table_number(): 1.2 MiB. */
	COLUMN_DURATION, /* table_number(), of nanoseconds: 1.23 ms. */
	COLUMN_ADDRESS,	 /* table_number(): 0x12d687, a string in JSON. */
	COLUMN_BOOLEAN,	 /* table_number(): yes or no. */
	COLUMN_REAL,	 /* table_real(): 0.25. */
	COLUMN_SHARE,	 /* table_real(), of 0 to 1: 25.0%. */
	/*
	 * table_place(): FILE:LINE. CSV and JSON have two fields, whose names
	 * are the key, which is usually empty, and then `file` and `line`.
	 */
	COLUMN_PLACE
};

struct column {
	const char *key;   /* In CSV and JSON; NULL leaves it out of them. */
	const char *title; /* In text; NULL leaves it out. */
	enum column_type type;
};

/* Copies the array of columns, but not their strings. */
struct table *table_new(const struct column *, size_t count);
void table_free(struct table *);

/* Each fills the next cell. Rows follow one another unannounced. */
void table_text(struct table *, const char *); /* Copies it. */
void table_number(struct table *, uint64_t);
void table_real(struct table *, double);
void table_place(struct table *, const struct mt_position *); /* Or NULL. */
void table_blank(struct table *); /* In any column; null in JSON. */

/* part / whole as a real, or a blank if `whole` is 0. */
void table_ratio(struct table *, uint64_t part, uint64_t whole);

size_t table_rows(const struct table *);

/* Greatest first, by the numbers under `key`. Equal rows keep their order. */
void table_sort(struct table *, const char *key);

/* Appends a header and every row. */
void table_csv(const struct table *, GString *);

/* Appends an array of at most `top` objects. */
void table_json(const struct table *, size_t top, GString *);

/*
 * An answer is printed as its parts are given. In JSON it is one object. CSV
 * has room for one table: the one whose key is "rows", or else the facts.
 */
struct answer *answer_begin(const struct request *);
void answer_end(struct answer *);

/* A table of one row, shown as a list; its keys are the object's own. */
void answer_facts(struct answer *, const struct table *);

/* Text has `heading` above it, unless that is NULL, and is cut by --top. */
void answer_table(struct answer *, const char *key, const char *heading,
    const struct table *);

/* The same for a short table, which --top leaves whole. */
void answer_whole_table(struct answer *, const char *key, const char *heading,
    const struct table *);

/*
 * For "rows" of any length, in CSV and JSON: prints the table's rows and
 * empties it. Call it at least once, and give the answer no later part.
 */
void answer_stream(struct answer *, struct table *);

/* A paragraph of one line, in text only. */
__attribute__((format(printf, 2, 3))) void answer_note(
    struct answer *, const char *format, ...);

#endif
