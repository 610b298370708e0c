/*
 * Prints the histories that watches find, a chapter for each. Text keeps the
 * last --top entries of a chapter; CSV and JSON print all, as they come.
 */
#ifndef OUTPUT_HISTORY_LISTING_H
#define OUTPUT_HISTORY_LISTING_H

#include "analysis/history/watch.h"

struct history_listing *history_listing_new(const struct request *);

/* Returns how many entries there were, not counting gaps. */
uint64_t history_listing_finish(struct history_listing *);

/* The heading appears with the first entry, so an empty chapter is unseen. */
void history_listing_begin(struct history_listing *, const char *heading);
void history_listing_add(void *listener, const struct entry *);

/* Counts entries of the chapter that were too old to keep. */
void history_listing_count_dropped(struct history_listing *, uint64_t);

/* `verdict` may be NULL. Like the heading, it is for text only. */
void history_listing_end(struct history_listing *, const char *verdict);

#endif
