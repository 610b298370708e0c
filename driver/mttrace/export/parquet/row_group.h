/*
 * Some events, held until they are encoded as a row group.
 *
 * Most columns depend only on an event's site and kind, so events share a
 * `shape` that holds those cells once. The few columns that vary are kept
 * apart, with a value for each row whose shape has a cell there.
 */
#ifndef PARQUET_ROW_GROUP_H
#define PARQUET_ROW_GROUP_H

#include "output/event_records.h"

struct shape {
	/* What tells shapes apart. */
	uint64_t size;
	uint32_t site, thread;
	uint32_t traits;  /* The event's kind, flags and code. */
	uint32_t varying; /* As `cell_set`, or 0 if the rest decides that. */

	uint32_t cell_set; /* A bit for each varying column that has a cell. */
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

/* Adds events to one row group after another. */
struct row_writer *row_writer_new(const struct mt_program *);
void row_writer_free(struct row_writer *);

/* Returns the previous group if this event has begun a new one, else NULL. */
struct row_group *row_writer_add(
    struct row_writer *, const struct mt_batch *, const struct mt_event *);

/* Returns the unfinished group, or NULL. */
struct row_group *row_writer_finish(struct row_writer *);

void row_group_free(struct row_group *);

#endif
