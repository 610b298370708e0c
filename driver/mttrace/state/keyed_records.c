#include "state/keyed_records.h"

#include <string.h>

static unsigned
hash_key(const void *data)
{
	const struct tally_key *key = data;

	return (g_direct_hash(key->code) * 1000003 +
		   g_direct_hash(key->object)) *
	    1000003 +
	    g_direct_hash(key->field);
}

static gboolean
keys_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct tally_key)) == 0;
}

struct tally *
tally_new(size_t record_size)
{
	struct tally *tally = g_new(struct tally, 1);

	*tally = (struct tally){g_ptr_array_new_with_free_func(g_free),
	    g_hash_table_new(hash_key, keys_equal), record_size};
	return tally;
}

void
tally_free(struct tally *tally)
{
	g_hash_table_unref(tally->index);
	g_ptr_array_unref(tally->records);
	g_free(tally);
}

void *
tally_find(struct tally *tally, struct tally_key key)
{
	struct tally_key *record = g_hash_table_lookup(tally->index, &key);

	if (record == NULL) {
		record = g_malloc0(tally->record_size);
		*record = key;
		g_hash_table_add(tally->index, record);
		g_ptr_array_add(tally->records, record);
	}
	return record;
}
