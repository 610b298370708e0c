/* Appends a table to a string, as aligned text, CSV or JSON. */
#ifndef OUTPUT_TABLE_FORMAT_H
#define OUTPUT_TABLE_FORMAT_H

#include "output/table.h"

/* Text: the titles and at most `top` rows. Empty columns are left out. */
void table_show(const struct table *, size_t top, GString *);

/* Text: the first row, with a line for each of its cells. */
void table_show_as_list(const struct table *, GString *);

/* CSV: every row, with the header or without it. */
void table_csv(const struct table *, GString *);
void table_csv_rows(const struct table *, GString *);

/* JSON: an array of at most `top` objects. */
void table_json(const struct table *, size_t top, GString *);

/* JSON: the objects alone. `continues` says that the array has some already. */
void table_json_rows(
    const struct table *, size_t top, bool continues, GString *);

/* JSON: the cells of the first row, as members of an open object. */
void table_json_members(const struct table *, GString *);

/* The line that says how many rows --top has cut from a text. */
void text_rows_left_out(GString *, size_t count);

#endif
