/* The waits that could never have ended, at the end of a process's trace. */
#ifndef ANALYSIS_CHECK_THREADS_DEADLOCKS_H
#define ANALYSIS_CHECK_THREADS_DEADLOCKS_H

#include "analysis/check/finding.h"
#include "analysis/locks/lock_state.h"

void deadlocks_find(struct lock_state *, struct state *, struct findings *);

/* Adds a struct snapshot for each wait that is open. */
void waits_list(const struct lock_state *, struct state *, GArray *);

#endif
