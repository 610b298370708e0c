#include "state/object_uses.h"

#include "base/fingerprint.h"
#include "state/field_names.h"
#include "state/maps/keyed_records.h"

enum {
	RECENT_BITS = 13,
	/* A block this large looks like a pool if it holds several types. */
	POOL_SIZE_MIN = 16 << 10
};

/* By an object and a field. */
struct use {
	struct record_key key;
	struct object_field data;
	const char *foreign_type; /* An access had it, but its block did not. */
};

struct uses {
	struct keyed_records *table;
	void *recent[1 << RECENT_BITS];
};

struct uses *
uses_new(void)
{
	struct uses *uses = g_new0(struct uses, 1);

	uses->table = records_new(sizeof(struct use));
	return uses;
}

void
uses_free(struct uses *uses)
{
	records_free(uses->table);
	g_free(uses);
}

static bool
may_be_pool(const struct range *range)
{
	return range->size >= POOL_SIZE_MIN &&
	    range->object->kind == OBJECT_HEAP &&
	    (range->type == NULL || range->repeats == REPEATS_NOT);
}

struct object_field *
uses_find(struct uses *uses, const struct range *range, const char *field,
    const struct mt_site *site)
{
	uint64_t hash =
	    fingerprint_pair((uintptr_t)range->object, (uintptr_t)field);
	struct use *use = records_find_near(uses->table,
	    (struct record_key){NULL, range->object, field},
	    &uses->recent[hash >> (64 - RECENT_BITS)]);

	if (use->data.object != NULL)
		return &use->data;
	use->data = (struct object_field){
	    range->object, field, .index = uses->table->records->len - 1};
	if (site->type != NULL && may_be_pool(range))
		use->foreign_type = g_intern_string(site->type->name);
	return &use->data;
}

const struct object_field *
uses_nth(const struct uses *uses, size_t n)
{
	const GPtrArray *all = uses->table->records;

	return n < all->len ? &((struct use *)all->pdata[n])->data : NULL;
}

/* By an object. */
struct object_sum {
	struct record_key key;
	uint64_t count;
	const char *first_type;
	bool is_mixed;
};

static bool
looks_like_pool(const struct object *object, const struct object_sum *sum)
{
	return object->is_mapping ? object->mapped_file == NULL : sum->is_mixed;
}

struct coverage
uses_coverage(const struct uses *uses)
{
	const GPtrArray *all = uses->table->records;
	struct keyed_records *sums = records_new(sizeof(struct object_sum));
	struct coverage coverage = {0};

	for (unsigned n = 0; n < all->len; n++) {
		const struct use *use = all->pdata[n];
		const struct object *object = use->data.object;
		uint64_t count = use->data.uses +
		    use->data.counted[MT_LOAD].accesses +
		    use->data.counted[MT_STORE].accesses;
		struct object_sum *sum =
		    records_find(sums, (struct record_key){.data = object});

		coverage.total += count;
		coverage.unknown += object->kind == OBJECT_UNKNOWN ? count : 0;
		sum->count += count;
		if (sum->first_type == NULL)
			sum->first_type = use->foreign_type;
		sum->is_mixed |= use->foreign_type != NULL &&
		    use->foreign_type != sum->first_type;
		if (looks_like_pool(object, sum) &&
		    sum->count > coverage.in_pool) {
			coverage.pool = object;
			coverage.in_pool = sum->count;
		}
	}
	records_free(sums);
	return coverage;
}
