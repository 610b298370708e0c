/* What a source line read when it last ran. */
#ifndef ANALYSIS_HISTORY_LAST_READS_H
#define ANALYSIS_HISTORY_LAST_READS_H

#include "state/event_cursor.h"

/* The load sites of a line, or NULL if it has none. Free with g_free(). */
bool *line_load_sites(
    const struct mt_program *, const char *file, unsigned line);

/*
 * The loads (struct snapshot) of the last visit to those sites, in order, but
 * for those that only gave another its address. If `end` is not NULL, the
 * visit is in its stream; if it is, within --thread and --between.
 */
GArray *last_reads(
    struct cursor *, const bool *sites, const struct snapshot *end);

#endif
