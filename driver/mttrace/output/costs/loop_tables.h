/* Tables of loops, and of their dependences and strides. */
#ifndef OUTPUT_COSTS_LOOP_TABLES_H
#define OUTPUT_COSTS_LOOP_TABLES_H

#include "analysis/loops/source_loops.h"
#include "output/table.h"

/* A row for each struct source_loop. Its lists are left blank if for text. */
struct table *loop_table(const GPtrArray *loops, bool is_for_text);

/* These two are for text. Each has the first few rows of `count` loops. */
struct table *dependence_table(const GPtrArray *loops, size_t count);
struct table *stride_table(const GPtrArray *loops, size_t count);

#endif
