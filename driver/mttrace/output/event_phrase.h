/* Says in words what an event did, and to which variable. */
#ifndef OUTPUT_EVENT_PHRASE_H
#define OUTPUT_EVENT_PHRASE_H

#include <glib.h>

#include "state/state.h"

struct event_phrases *event_phrases_new(const struct state *);
void event_phrases_free(struct event_phrases *);

/* Call before the events of each batch or span. */
void event_phrases_begin(struct event_phrases *, const struct mt_batch *);

/* Appends, for example, "store  0x4010  4  total = 7". */
void event_phrases_append(
    struct event_phrases *, const struct mt_event *, GString *);

#endif
