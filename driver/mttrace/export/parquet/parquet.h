/* Events as a Parquet file, with the columns of `dump --format=csv`. */
#ifndef PARQUET_PARQUET_H
#define PARQUET_PARQUET_H

#include "input/session.h"

/* Writes to stdout. Returns false if there were no events of those kinds. */
bool export_parquet(struct session *, unsigned kinds);

#endif
