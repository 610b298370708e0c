/* Hands items to another thread, which works on them in order. */
#ifndef BASE_WORK_QUEUE_H
#define BASE_WORK_QUEUE_H

#include <glib.h>

/* Where no thread can be had, relay_pass() does the work itself. */
struct relay *relay_new(GFunc work, void *context);
void relay_free(struct relay *);

void relay_pass(struct relay *, void *item);

/* Returns once all but the last `unfinished` items are done. */
void relay_wait(struct relay *, unsigned unfinished);

#endif
