/* Zeroed records, one for each place in the code and the data that is met. */
#ifndef STATE_KEYED_RECORDS_H
#define STATE_KEYED_RECORDS_H

#include <glib.h>

#include "state/object_map.h"

/* The start of each record. Its parts are compared as pointers. */
struct tally_key {
	const void *code;
	const struct object *object;
	const char *field;
};

struct tally {
	GPtrArray *records; /* In the order in which they were made. */
	GHashTable *index;
	size_t record_size;
};

struct tally *tally_new(size_t record_size);
void tally_free(struct tally *);

void *tally_find(struct tally *, struct tally_key);

/* The same, and quicker when `*last`, which it sets, has the key. */
static inline void *
tally_find_near(struct tally *tally, struct tally_key key, void **last)
{
	const struct tally_key *known = *last;

	if (known == NULL || known->code != key.code ||
	    known->object != key.object || known->field != key.field)
		*last = tally_find(tally, key);
	return *last;
}

#endif
