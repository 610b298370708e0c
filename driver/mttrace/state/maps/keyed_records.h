/* A table of records that start as zeros, one for each key that is met. */
#ifndef STATE_KEYED_RECORDS_H
#define STATE_KEYED_RECORDS_H

#include <glib.h>

/* The start of each record. Its parts are only compared, never followed. */
struct record_key {
	const void *code, *data, *detail;
};

struct keyed_records {
	GPtrArray *records; /* In the order in which they were made. */
	GHashTable *index;
	size_t record_size;
};

struct keyed_records *records_new(size_t record_size);
void records_free(struct keyed_records *);

/* The same, for records that begin with a key of another form. */
struct keyed_records *records_new_keyed(
    size_t record_size, GHashFunc, GEqualFunc);

/* Adds a record that begins with a copy of `head`, whose key must be new. */
void *records_add(struct keyed_records *, const void *head, size_t size);

/* Returns the record that has the same key as `head`, or NULL. */
static inline void *
records_look_up(const struct keyed_records *table, const void *head)
{
	return g_hash_table_lookup(table->index, head);
}

/* Returns the key's record, which it makes if need be. Records never move. */
void *records_find(struct keyed_records *, struct record_key);

/* The same, and quicker when `*last`, which it sets, already has the key. */
static inline void *
records_find_near(
    struct keyed_records *records, struct record_key key, void **last)
{
	const struct record_key *known = *last;

	if (known == NULL || known->code != key.code ||
	    known->data != key.data || known->detail != key.detail)
		*last = records_find(records, key);
	return *last;
}

#endif
