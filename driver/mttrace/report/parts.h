/* The members of the report's data. Each appends one JSON value. */
#ifndef REPORT_PARTS_H
#define REPORT_PARTS_H

#include "output/table_format.h"
#include "report/analyses.h"
#include "report/cards.h"
#include "report/links.h"

typedef void report_part(GString *, const struct report_analyses *);

report_part report_facts, report_warnings;		/* summary.c */
report_part report_levels, report_lines, report_fields; /* hottest.c */
report_part report_heat, report_curve, report_flame;	/* charts.c */

/* The files that cards link to are among them, even if nothing ran there. */
void report_sources(
    GString *, const struct report_analyses *, const struct cards *);

/* A function's name, short enough for a cell or a frame. It is never freed. */
const char *report_function(const char *name);

/* Appends at most `top` rows, and frees the table. */
static inline void
report_table(GString *out, struct table *table, size_t top)
{
	table_json(table, top, out);
	table_free(table);
}

#endif
