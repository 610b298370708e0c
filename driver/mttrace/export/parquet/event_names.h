/* The column of events' names, in the encoding DELTA_BYTE_ARRAY. */
#ifndef PARQUET_EVENT_NAMES_H
#define PARQUET_EVENT_NAMES_H

#include "export/parquet/row_group.h"

/* It overwrites `scratch`. */
void append_event_names(
    GString *out, const struct row_group *, GString *scratch);

#endif
