/* Keeps summaries in memory, and when that is full in a temporary file. */
#ifndef DEBUG_SUMMARY_STORE_H
#define DEBUG_SUMMARY_STORE_H

#include "debug/timeline/summary.h"

struct summary_store *summary_store_new(void);
void summary_store_free(struct summary_store *);

/* Takes the summary's block, which it may move. Any thread may call this. */
void summary_store_add(struct summary_store *, struct summary *);

#endif
