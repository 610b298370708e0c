#include "state/maps/keyed_records.h"

#include <string.h>

#include "base/fingerprint.h"

/* A part may be a 64-bit number, of which g_direct_hash() would drop half. */
static unsigned
hash_key(const void *data)
{
	const struct record_key *key = data;

	return fingerprint_pair(
	    fingerprint_pair((uintptr_t)key->code, (uintptr_t)key->data),
	    (uintptr_t)key->detail);
}

static gboolean
keys_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct record_key)) == 0;
}

struct keyed_records *
records_new(size_t record_size)
{
	struct keyed_records *table = g_new(struct keyed_records, 1);

	*table = (struct keyed_records){g_ptr_array_new_with_free_func(g_free),
	    g_hash_table_new(hash_key, keys_equal), record_size};
	return table;
}

void
records_free(struct keyed_records *table)
{
	g_hash_table_unref(table->index);
	g_ptr_array_unref(table->records);
	g_free(table);
}

void *
records_find(struct keyed_records *table, struct record_key key)
{
	struct record_key *record = g_hash_table_lookup(table->index, &key);

	if (record == NULL) {
		record = g_malloc0(table->record_size);
		*record = key;
		g_hash_table_add(table->index, record);
		g_ptr_array_add(table->records, record);
	}
	return record;
}
