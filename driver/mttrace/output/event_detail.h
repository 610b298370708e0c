/* Shows one event with its call stack: for people, or as a table's row. */
#ifndef OUTPUT_EVENT_DETAIL_H
#define OUTPUT_EVENT_DETAIL_H

#include "output/table.h"
#include "state/snapshot.h"

/* "store 8 bytes at 0x4010 (config.limit) = 5, thread 1", with no newline. */
void text_snapshot(GString *, const struct snapshot *);

/* An indented line for each call, innermost first. */
void text_call_stack(GString *, const struct snapshot *);

/* The same on one line: "parse (a.c:7) < main (a.c:20)". */
void text_calls(GString *, const struct snapshot *);

/* The first few callers, outside system headers, of its own position. */
void text_own_callers(GString *, const struct snapshot *);

/* What an MT_SYNC event is about: "queue.lock in heap at a.c:7 + 16". */
void text_lock(GString *, const struct snapshot *);

/* Appends nothing if the name is not known. */
void text_event_name(GString *, const struct snapshot *);

/* "parse (a.c:7)". */
void text_function_at(GString *, const struct mt_position *);

/* "1 byte" or "1,024 bytes". */
void text_byte_count(GString *, uint64_t);

/* A table that has the given columns, and then those of a snapshot. */
struct table *snapshot_table_new(const struct column *, size_t count);

/* Fills the snapshot's columns. They are blank for no event. */
void table_snapshot(struct table *, const struct snapshot *);

/* Fills a cell with what a function above appends, or a blank if nothing. */
void table_phrase(struct table *,
    void (*append)(GString *, const struct snapshot *),
    const struct snapshot *);

#endif
