/* What a source line read when it last ran. */
#ifndef ANALYSIS_HISTORY_LAST_READS_H
#define ANALYSIS_HISTORY_LAST_READS_H

#include "analysis/history/look_back.h"

/* The load sites of a line, or NULL if it has none. Free with g_free(). */
bool *line_load_sites(
    const struct mt_program *, const char *file, unsigned line);

/*
 * These return the loads (struct snapshot) of the last visit to those sites, in
 * order, but for those that only gave another its address. The first looks in
 * an event's own stream, before it. The second looks in all that the filters
 * select, before a moment unless that is NULL.
 */
GArray *last_reads_before(
    struct looker *, const bool *sites, const struct snapshot *);
GArray *last_reads(struct session *, struct looker *, const bool *sites,
    const struct mt_moment *);

#endif
