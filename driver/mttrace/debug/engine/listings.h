/* Lists what happened over the whole run, without moving the debugger. */
#ifndef DEBUG_LISTINGS_H
#define DEBUG_LISTINGS_H

#include "debug/engine/debugger.h"

/* `event` is NULL for the value that a variable began with. */
typedef void listing_row(
    void *context, const struct occurrence *event, const char *text);

/*
 * Gives each value that an expression had. If it stands for memory, they are
 * those of that memory over the life of its object.
 */
bool list_values(struct debugger *, const char *expression, listing_row *,
    void *context, GError **);

struct hit_query {
	const char *location;
	const char *condition; /* May be empty. */
	char **expressions;    /* Ends in NULL. */
};

/* Gives each time that a location was reached, with the expressions' values. */
bool list_hits(struct debugger *, const struct hit_query *, listing_row *,
    void *context, GError **);

#endif
