/* The pass that fills in watches. */
#ifndef ANALYSIS_HISTORY_WATCH_PASS_H
#define ANALYSIS_HISTORY_WATCH_PASS_H

#include "analysis/history/watch.h"

void watch_clear(struct watch *);

/*
 * Makes one pass for all the watches, and for `other` unless that is NULL. With
 * values, a quick pass for the stores comes first.
 */
void watches_run(struct session *, GPtrArray *watches, struct analysis *other);

#endif
