/* Advice on structures, as tables. */
#ifndef OUTPUT_COSTS_LAYOUT_TABLES_H
#define OUTPUT_COSTS_LAYOUT_TABLES_H

#include "analysis/layout/advice.h"
#include "output/table.h"

/* A row for each structure, for CSV and JSON. */
struct table *layout_table(const struct layout_advice *);

/* A row for each member and each hole of a structure, for people. */
struct table *member_table(
    const struct layout_advice *, const struct structure_advice *);

#endif
