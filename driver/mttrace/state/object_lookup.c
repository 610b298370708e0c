/*
 * Answers questions about addresses. A site nearly always touches the same
 * field as it did last time, and often the same block, so both are remembered
 * for each site.
 */
#include "input/session.h"
#include "state/field_names.h"
#include "state/keyed_records.h"
#include "state/object_state.h"

enum {
	RECENT_BITS = 13,
	/* A block this large looks like a pool if it holds several types. */
	POOL_SIZE_MIN = 16 << 10
};

struct site_memo {
	struct range *range; /* It may since have been freed, or reused. */
	uint64_t generation;
	uintptr_t shape; /* That of the range for which `field` was found. */
	struct field field;
};

/* By an object and a field. */
struct use {
	struct record_key key;
	struct object_field data;
	uint64_t count;
	const char *foreign_type; /* An access had it, but its block did not. */
};

struct lookup {
	struct fields *fields;
	struct keyed_records *uses;
	struct site_memo *by_site;
	uint64_t generation;
	void *recent[1 << RECENT_BITS]; /* Of the uses. */
};

static struct object unknown = {OBJECT_UNKNOWN, "(unknown)", "(unknown)",
    .brief = "(unknown)", .index = UINT32_MAX};

/* It stands for every address that nothing holds. */
static const struct range nowhere = {.object = &unknown};

struct lookup *
lookup_new(const struct mt_program *program)
{
	struct lookup *lookup = g_new0(struct lookup, 1);

	lookup->fields = fields_new();
	lookup->uses = records_new(sizeof(struct use));
	lookup->by_site = g_new0(struct site_memo, site_capacity(program));
	return lookup;
}

void
lookup_free(struct lookup *lookup)
{
	fields_free(lookup->fields);
	records_free(lookup->uses);
	g_free(lookup->by_site);
	g_free(lookup);
}

void
lookup_forget(struct lookup *lookup)
{
	lookup->generation++;
}

static struct range *
find_local(struct object_map *map, uint64_t address)
{
	struct range *range = locals_find(&map->stream->locals, address),
		     *inner;

	if (range != NULL && range->has_children &&
	    (inner = blocks_find(map->blocks, address)) != NULL)
		return inner;
	return range;
}

/* A pool may lie in a global, so blocks come first. */
static struct range *
find_block_or_global(struct object_map *map, uint64_t address)
{
	struct range *range = blocks_find(map->blocks, address);

	return range != NULL ? range : ranges_find(map->globals, address);
}

static struct range *
find_other(struct object_map *map, uint64_t address)
{
	struct range *range = blocks_find_mapping(map->blocks, address);

	if (range == NULL && range_holds(&map->arguments, address))
		return &map->arguments;
	for (unsigned n = 0; range == NULL && n < map->waiting->len; n++)
		range = locals_find(map->waiting->pdata[n], address);
	return range;
}

static void
set_place(struct place *place, struct range *range, uint64_t address)
{
	if (range == NULL)
		*place = (struct place){.object = &unknown, .offset = address};
	else
		*place = (struct place){range->object, range->variable,
		    range->base, range->size - range->is_empty,
		    address - range->base, range->serial, range};
}

void
object_map_find(struct object_map *map, uint64_t address, struct place *place)
{
	struct range *range = find_local(map, address);

	if (range == NULL &&
	    (range = find_block_or_global(map, address)) == NULL)
		range = find_other(map, address);
	set_place(place, range, address);
}

/* The site of an access can tell apart locals that share a slot. */
static struct range *
find_accessed_local(struct object_map *map, const struct mt_event *access)
{
	struct range *range = find_local(map, access->address);
	const struct mt_variable *local;

	if (range == NULL ||
	    (local = map->program->sites[access->site]->local) == NULL ||
	    local == range->variable)
		return range;
	locals_claim(&map->stream->locals, access->address, local);
	return find_local(map, access->address);
}

static inline struct range *
find_accessed(struct object_map *map, const struct mt_event *access)
{
	struct site_memo *memo = &map->lookup->by_site[access->site];
	uint64_t address = access->address;
	struct range *range;

	if (locals_may_hold(&map->stream->locals, address) &&
	    (range = find_accessed_local(map, access)) != NULL)
		return range;
	if (memo->generation == map->lookup->generation &&
	    range_holds(memo->range, address) && !memo->range->has_children)
		return memo->range;
	if ((range = find_block_or_global(map, address)) == NULL)
		return find_other(map, address);
	memo->generation = map->lookup->generation;
	return memo->range = range;
}

void
object_map_find_access(
    struct object_map *map, const struct mt_event *access, struct place *place)
{
	set_place(place, find_accessed(map, access), access->address);
}

bool
object_map_find_freed(
    struct object_map *map, const struct mt_event *event, struct place *place)
{
	set_place(place,
	    blocks_find_freed(map->blocks, event->address,
		site_family(map->program->sites[event->site])),
	    event->address);
	return place->range != NULL;
}

/* Ranges of one shape have the same fields. */
static inline uintptr_t
shape_of(const struct range *range)
{
	return range->variable != NULL ?
	    (uintptr_t)range->variable :
	    (uintptr_t)range->type + range->repeats;
}

static void
find_field(struct object_map *map, const struct range *range,
    struct field_query query, struct site_memo *memo)
{
	struct fields *fields = map->lookup->fields;

	memo->shape = shape_of(range);
	memo->field = range->variable != NULL ?
	    field_of_variable(fields, range->variable, query) :
	    field_of_block(fields, range->type, range->repeats, query);
}

static inline const char *
name_field(struct object_map *map, const struct range *range, uint64_t offset,
    uint64_t size, uint32_t site)
{
	struct site_memo *memo = &map->lookup->by_site[site];

	if (memo->shape != shape_of(range) ||
	    !field_covers(&memo->field, offset, size))
		find_field(map, range,
		    (struct field_query){
			offset, size, map->program->sites[site]},
		    memo);
	return memo->field.name;
}

const char *
object_map_field(struct object_map *map, const struct place *place,
    uint64_t size, uint32_t site)
{
	return name_field(map, place->range != NULL ? place->range : &nowhere,
	    place->offset, size, site);
}

static void
describe_use(struct object_map *map, struct use *use, const struct range *range,
    uint32_t site)
{
	const struct mt_type *type = map->program->sites[site]->type;

	use->data = (struct object_field){use->key.data, use->key.detail,
	    map->lookup->uses->records->len - 1};
	if (type != NULL && range->size >= POOL_SIZE_MIN &&
	    range->object->kind == OBJECT_HEAP &&
	    (range->type == NULL || range->repeats == REPEATS_NOT))
		use->foreign_type = g_intern_string(type->name);
}

const struct object_field *
object_map_resolve(struct object_map *map, const struct mt_event *access)
{
	const struct range *range = find_accessed(map, access);

	if (range == NULL)
		range = &nowhere;
	const char *field = name_field(map, range,
	    access->address - range->base, access->size, access->site);
	uint64_t hash = ((uintptr_t)range->object * 31 + (uintptr_t)field) *
	    UINT64_C(0x9e3779b97f4a7c15);
	struct use *use = records_find_near(map->lookup->uses,
	    (struct record_key){NULL, range->object, field},
	    &map->lookup->recent[hash >> (64 - RECENT_BITS)]);

	if (use->count++ == 0)
		describe_use(map, use, range, access->site);
	return &use->data;
}

/* By an object. */
struct object_uses {
	struct record_key key;
	uint64_t count;
	const char *first_type;
	bool is_mixed;
};

static bool
looks_like_pool(const struct object *object, const struct object_uses *uses)
{
	return object->is_mapping ? object->mapped_file == NULL :
				    uses->is_mixed;
}

struct coverage
object_map_coverage(const struct object_map *map)
{
	const GPtrArray *all = map->lookup->uses->records;
	struct keyed_records *sums = records_new(sizeof(struct object_uses));
	struct coverage coverage = {0};

	for (unsigned n = 0; n < all->len; n++) {
		const struct use *use = all->pdata[n];
		const struct object *object = use->data.object;
		struct object_uses *sum =
		    records_find(sums, (struct record_key){.data = object});

		coverage.total += use->count;
		coverage.unknown += object == &unknown ? use->count : 0;
		sum->count += use->count;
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
