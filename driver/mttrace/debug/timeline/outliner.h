/*
 * Makes outlines. Most events of unoptimised code are statements, or accesses
 * to plain locals, and the reader only counts those by site. That is enough: a
 * frame that opens is taken to use all its locals, and one that was already
 * open to use those that are named by the sites that ran.
 */
#ifndef DEBUG_OUTLINER_H
#define DEBUG_OUTLINER_H

#include "debug/timeline/outline.h"

/* It takes the cursor, and serves one thread. */
struct outliner *outliner_new(const struct replay *, struct mt_reader *cursor);
void outliner_free(struct outliner *);

/* Outlines the events between two moments. */
struct outline *outliner_read(struct outliner *, const struct mt_moment *from,
    const struct mt_moment *to);

#endif
