/* Collects the tables of a unit's plan, and packs them. */
#ifndef PASSLIB_PLAN_WRITER_H
#define PASSLIB_PLAN_WRITER_H

#include <glib.h>

#include "debuginfo/position.h"
#include "debuginfo/type.h"
#include "plan.h"

struct plan_writer;

struct plan_writer *plan_writer_new(void);
void plan_writer_free(struct plan_writer *);

/*
 * In a table that has rows for each function, these three number the rows from
 * the first one of the current function.
 */
uint32_t plan_add(struct plan_writer *, enum plan_table, const void *row);
uint32_t plan_count(const struct plan_writer *, enum plan_table);

/* Valid until the table next grows. */
void *plan_row(struct plan_writer *, enum plan_table, uint32_t index);

/* These add a row only the first time. NULL gives PLAN_NONE. */
uint32_t plan_string(struct plan_writer *, const char *);
uint32_t plan_position(struct plan_writer *, const struct position *);
uint32_t plan_type(struct plan_writer *, const struct type *);

/* Ends the function's run in each table, and returns its index. */
uint32_t plan_end_function(struct plan_writer *, struct plan_function);

/* Returns NULL if the plan is larger than a reader accepts. */
GBytes *plan_pack(const struct plan_writer *);

#endif
