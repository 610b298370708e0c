/* Locks that threads take in orders that could deadlock in another run. */
#ifndef ANALYSIS_CHECK_THREADS_LOCK_ORDER_H
#define ANALYSIS_CHECK_THREADS_LOCK_ORDER_H

#include "analysis/check/checker.h"
#include "analysis/locks/lock_state.h"

struct lock_order *lock_order_new(void);
void lock_order_free(struct lock_order *);

/* The thread has waited for its latest hold. Uses the `data` of each lock. */
void lock_order_add(
    struct lock_order *, struct checker *, const struct lock_thread *);

/* Leaves a lock out of the findings, since it is in a real deadlock. */
void lock_order_exclude(struct lock *);

void lock_order_report(struct lock_order *, struct findings *);

#endif
