/* Events for people to read: a line for each, indented by the calls shown. */
#ifndef OUTPUT_EVENT_LINES_H
#define OUTPUT_EVENT_LINES_H

#include <glib.h>

#include "input/session.h"
#include "state/object_map.h"

/* What must be read, whether or not it is shown. */
#define EVENT_LINES_WANTS \
	(MT_WANT_STACK | OBJECT_OPENING | OBJECT_CLOSING | WANT_PAST_OBJECTS)

/*
 * `kinds` are those to be shown. With `source`, lines of source go between.
 * With `names`, which needs MT_WANT_IDS, each line ends in its event's name.
 */
struct event_lines *event_lines_new(const struct session *, unsigned kinds,
    bool source, bool names, GString *out);
void event_lines_free(struct event_lines *);

/* Call for each span, and then for each of its events. */
void event_lines_begin(struct event_lines *, const struct span *);
void event_lines_add(struct event_lines *, const struct mt_event *, bool shown);

#endif
