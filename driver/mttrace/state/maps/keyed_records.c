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
records_new_keyed(size_t record_size, GHashFunc hash, GEqualFunc equal)
{
	struct keyed_records *table = g_new(struct keyed_records, 1);

	*table = (struct keyed_records){g_ptr_array_new_with_free_func(g_free),
	    g_hash_table_new(hash, equal), record_size};
	return table;
}

struct keyed_records *
records_new(size_t record_size)
{
	return records_new_keyed(record_size, hash_key, keys_equal);
}

void
records_free(struct keyed_records *table)
{
	g_hash_table_unref(table->index);
	g_ptr_array_unref(table->records);
	g_free(table);
}

void *
records_add(struct keyed_records *table, const void *head, size_t size)
{
	void *record = memcpy(g_malloc0(table->record_size), head, size);

	g_hash_table_add(table->index, record);
	g_ptr_array_add(table->records, record);
	return record;
}

void *
records_find(struct keyed_records *table, struct record_key key)
{
	void *record = records_look_up(table, &key);

	return record != NULL ? record : records_add(table, &key, sizeof(key));
}
