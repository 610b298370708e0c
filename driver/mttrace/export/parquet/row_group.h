/*
 * Some events, held until they are encoded as a row group.
 *
 * Most columns depend only on an event's site and kind, so events share a
 * `shape` that holds those cells once. The few columns that vary are kept
 * apart, with a value for each row whose shape has a cell there.
 */
#ifndef PARQUET_ROW_GROUP_H
#define PARQUET_ROW_GROUP_H

#include "input/session.h"
#include "output/event_records.h"

/* What tells shapes apart. */
struct shape_key {
	uint64_t size;
	uint32_t site, thread;
	uint32_t traits; /* The event's kind, flags and code. */
	/* As `cell_set` for an event with text of its own, and otherwise 0. */
	uint32_t own_cells;
};

struct shape {
	struct shape_key key;
	uint16_t cell_set; /* A bit for each varying column that has a cell. */
	uint16_t index;
	/* As dump prints them, and NULL if empty. A varying one is a sample. */
	const char *cells[FIELD_COUNT];
};

/* The varying columns, in the order of their bits. */
enum varying {
	VARYING_ADDRESS,
	VARYING_TIME,
	VARYING_VALUE, /* This and the next three are text. */
	VARYING_ARGS,
	VARYING_OPERANDS,
	VARYING_LABEL,
	VARYING_COUNT
};

extern const enum field varying_fields[VARYING_COUNT];

struct row_group {
	const struct mt_process *process;
	size_t rows;
	uint16_t *shape_of; /* By row. */
	uint64_t *ids;	    /* By row, for the events' names. */
	GPtrArray *shapes;
	GString *values[VARYING_COUNT]; /* In Parquet's plain encoding. */
	GHashTable *shape_set;
	GStringChunk *strings;
};

struct row_group *row_group_new(void);
void row_group_free(struct row_group *);

/* Adds events to one row group after another. */
struct row_writer *row_writer_new(const struct mt_program *);
void row_writer_free(struct row_writer *);

/* Empties a group, and goes on in that one. */
void row_writer_begin(struct row_writer *, struct row_group *);

/*
 * Adds the span's events from `first` on that are of the wanted kinds and pass
 * its filter. Returns where it stopped, which is short if the group is full.
 */
size_t row_writer_add(
    struct row_writer *, const struct span *, size_t first, unsigned kinds);

#endif
