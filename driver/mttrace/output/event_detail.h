/* Shows one event with its call stack: for people, or as a table's row. */
#ifndef OUTPUT_EVENT_DETAIL_H
#define OUTPUT_EVENT_DETAIL_H

#include "output/table.h"
#include "state/event_cursor.h"

/* "store 8 bytes at 0x4010 (config.limit) = 5, thread 1", with no newline. */
void text_sighting(GString *, const struct sighting *);

/* An indented line for each call, innermost first. */
void text_call_stack(GString *, const struct sighting *);

/* "parse (a.c:7)". */
void text_function_at(GString *, const struct mt_position *);

/* "1 byte" or "1,024 bytes". */
void text_byte_count(GString *, uint64_t);

/* A table that has the given columns, and then those of a sighting. */
struct table *sighting_table_new(const struct column *, size_t count);

/* Fills the sighting's columns. They are blank for no event. */
void table_sighting(struct table *, const struct sighting *);

#endif
