/*
 * Prints the histories that watches find, a chapter for each. Text keeps the
 * last --top entries of a chapter; CSV and JSON print all, as they come.
 */
#ifndef OUTPUT_HISTORY_LISTING_H
#define OUTPUT_HISTORY_LISTING_H

#include "analysis/history/watch.h"

struct chronicle *chronicle_new(const struct request *);

/* Returns how many entries there were, not counting gaps. */
uint64_t chronicle_finish(struct chronicle *);

/* The heading appears with the first entry, so an empty chapter is unseen. */
void chronicle_begin(struct chronicle *, const char *heading);
void chronicle_add(void *listener, const struct entry *);

/* `verdict` may be NULL. Like the heading, it is for text only. */
void chronicle_end(struct chronicle *, const char *verdict);

#endif
