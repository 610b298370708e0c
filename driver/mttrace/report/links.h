/* Links from the report's data to lines of source. */
#ifndef REPORT_LINKS_H
#define REPORT_LINKS_H

#include "input/source_paths.h"
#include "output/table.h"

/* clang-format off */
#define LINK_COLUMNS {"path", NULL, COLUMN_TEXT}, {"line", NULL, COLUMN_NUMBER}
/* clang-format on */

/* Fills those columns. The position may be NULL. */
static inline void
table_link(struct table *table, const struct mt_position *at)
{
	table_text(table, at != NULL ? position_path(at) : "");
	table_number(table, at != NULL ? at->line : 0);
}

#endif
