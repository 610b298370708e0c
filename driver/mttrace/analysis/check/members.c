#include "analysis/check/members.h"

#include "analysis/check/overruns.h"

/* An array that has other members after it. */
struct member_array {
	uint64_t offset; /* Of the byte that was asked about, within it. */
	uint64_t size, stride;
	uint64_t rest;	    /* From its start to the end of its structure. */
	uint64_t twin_size; /* Of the next member, if it is a like array. */
	bool is_first;
};

/* Finds the innermost one that has the byte at `offset` in a type. */
static bool
member_array_find(
    const struct mt_type *type, uint64_t offset, struct member_array *array)
{
	if (type != NULL && type->stride != 0)
		return member_array_find(
		    type->element, offset % type->stride, array);
	if (type == NULL || strcmp(type->keyword, "union") == 0)
		return false;
	for (size_t i = 0; i < type->member_count; i++) {
		const struct mt_member *member = &type->members[i];

		if (offset - member->offset >= member->size ||
		    member->type == NULL)
			continue;
		if (member_array_find(
			member->type, offset - member->offset, array))
			return true;
		if (member->type->stride == 0 || i + 1 == type->member_count ||
		    member->size <= member->type->stride ||
		    member[1].offset < member->offset + member->size)
			return false;
		*array =
		    (struct member_array){.offset = offset - member->offset,
			.size = member->size,
			.stride = member->type->stride,
			.rest = type->size - member->offset,
			.is_first = member->offset == 0};
		if (member[1].type != NULL &&
		    member[1].type->stride == array->stride)
			array->twin_size = member[1].size;
		return true;
	}
	return false;
}

/* A callee may rightly go from a member to the structure around it. */
bool
leaves_member(const struct checker *checker, const struct mt_event *event,
    const struct bound *bound)
{
	const struct mt_site *site = checker_site(checker, event->site);
	struct member_array array;

	if (checker_site(checker, bound->site)->provenance & MT_UNSURE_BOUND)
		return member_array_find(
			   site->type, site->type_offset, &array) &&
		    array.size == bound->size;
	return (site->provenance & MT_BOUNDED) ||
	    (event->address - bound->start <= bound->size &&
		site->type == NULL);
}

/* NULL unless it is certain. */
static const struct mt_type *
type_of_place(const struct place *place, const struct mt_site *site)
{
	if (place->object->kind == OBJECT_STACK)
		return site->local != NULL && site->local == place->variable ?
		    site->local->type :
		    NULL;
	if (place->variable != NULL)
		return place->variable->type;
	return place->range != NULL && place->range->type != NULL &&
		place->range->type->size == place->range->requested ?
	    place->range->type :
	    NULL;
}

static bool
member_array_at(struct checker *checker, struct mt_event access,
    uint64_t address, struct member_array *array)
{
	struct place place;

	access.address = address;
	object_map_find_access(checker_objects(checker), &access, &place);
	return member_array_find(
	    type_of_place(&place, checker_site(checker, access.site)),
	    place.offset, array);
}

void
members_check_range(struct checker *checker, const struct mt_event *event)
{
	bool is_string =
	    strstr(checker_site(checker, event->site)->name, "mem") == NULL;
	struct member_array array;

	if (!member_array_at(checker, *event, event->address, &array) ||
	    event->size <= array.size - array.offset)
		return;
	/* A block copy may be meant for all of the structure, or its rest. */
	if (is_string ? array.stride == 1 :
			array.offset == 0 && !array.is_first &&
		    event->size < array.rest)
		report_overrun(checker, event, CAUSE_OUT_OF_MEMBER,
		    event->address - array.offset, array.size);
}

/*
 * A run that goes on to fill the next array, or the whole structure, was meant
 * to. Returns the address of its last byte if so, and otherwise UINT64_MAX.
 */
static uint64_t
innocent_end(const struct member_array *array, uint64_t start)
{
	if (array->twin_size != 0)
		return start + array->size + array->twin_size - 1;
	return array->stride == 1 || array->rest > array->size + array->stride ?
	    start + array->rest - 1 :
	    UINT64_MAX;
}

void
members_check_run(struct checker *checker, const struct mt_event *store)
{
	struct site_facts *facts = &checker->sites.facts[store->site];
	struct store_run *run = &facts->run;
	struct member_array array;

	if (store_run_goes_on(run, checker->frame->serial, store))
		return;
	uint64_t previous = run->last;

	run->last = store->address;
	run->limit = UINT64_MAX;
	if (!run->is_reported &&
	    member_array_at(checker, *store, previous, &array) &&
	    array.stride == store->size) {
		uint64_t start = previous - array.offset;

		run->limit = start + array.size;
		if (store->address < run->limit)
			return;
		report_overrun(
		    checker, store, CAUSE_OUT_OF_MEMBER, start, array.size);
		run->is_reported = facts->finding != NULL &&
		    facts->finding_frame == run->frame;
		run->limit =
		    run->is_reported ? innocent_end(&array, start) : UINT64_MAX;
		if (store->address + store->size <= run->limit)
			return;
	}
	if (run->is_reported && facts->finding->count != 0)
		facts->finding->count--;
	run->limit = UINT64_MAX;
}
