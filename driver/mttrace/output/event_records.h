/* Events for programs to read: a JSON object or a CSV row for each. */
#ifndef OUTPUT_EVENT_RECORDS_H
#define OUTPUT_EVENT_RECORDS_H

#include <glib.h>

#include "mttrace.h"

/* Appends CSV's header at once, and all else later, to `out`. */
struct event_records *event_records_new(
    const struct mt_program *, bool json, GString *out);
void event_records_free(struct event_records *);

void event_records_add(
    struct event_records *, const struct mt_batch *, const struct mt_event *);

#endif
