#include "analysis/layout/instances.h"

#include <fnmatch.h>

/* An instance's block may also hold a header, or a container's links. */
#define MAX_BLOCK_OVERHEAD 32

enum { RECENT_INSTANCES = 1024 };

struct site_view {
	enum {
		SITE_UNSEEN,
		SITE_UNTYPED,
		SITE_EXACT,
		SITE_INDEXED, /* In an array member, at a varying index. */
		SITE_OTHER_TYPE
	} relation;
	bool is_embedded; /* The site's type has the structure inside it. */
	bool is_transfer;
	uint64_t offset;
};

/* Where the blocks of one object have their instances. */
struct habit {
	uint64_t first; /* The least offset of one. */
	bool repeats;
	/* They keep to no stride, or have other types between them. */
	bool is_mixed;
};

struct instances {
	const struct mt_program *program;
	const struct structure *structure;
	struct site_view *sites;
	GHashTable *habits; /* By an object's name. */
	struct outside_uses outside;
	struct {
		uint64_t base, serial;
	} recent[RECENT_INSTANCES];
};

struct instances *
instances_new(
    const struct mt_program *program, const struct structure *structure)
{
	struct instances *instances = g_new0(struct instances, 1);

	instances->program = program;
	instances->structure = structure;
	instances->sites = g_new0(struct site_view, program->site_count);
	instances->habits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return instances;
}

void
instances_free(struct instances *instances)
{
	g_free(instances->sites);
	g_hash_table_unref(instances->habits);
	g_free(instances);
}

const struct outside_uses *
instances_outside_uses(const struct instances *instances)
{
	return &instances->outside;
}

/* Whether a site is a library call that moves bytes to or from outside. */
static bool
site_is_transfer(const struct mt_site *site)
{
	static const char *const calls[] = {"read", "write", "*[fp]read*",
	    "*[fp]write*", "__read_chk", "readv", "writev", "*send*", "*recv*",
	    "ioctl"};

	for (size_t n = 0; *site->name != '\0' && n < G_N_ELEMENTS(calls); n++)
		if (fnmatch(calls[n], site->name, 0) == 0)
			return true;
	return false;
}

static struct site_view
view_of(const struct structure *structure, const struct mt_site *site)
{
	struct nesting at = {.type = site->type, .offset = site->type_offset};
	struct site_view view = {
	    .relation = SITE_UNTYPED, .is_transfer = site_is_transfer(site)};

	if (site->type == NULL)
		return view;
	view.relation = SITE_OTHER_TYPE;
	if (!nesting_find(&at, structure->type))
		return view;
	view.relation = SITE_EXACT;
	view.is_embedded = at.type != site->type;
	view.offset = at.offset =
	    structure->has_tail ? at.offset : at.offset % structure->size;
	do
		if (at.type->stride != 0)
			view.relation = SITE_INDEXED;
	while (nesting_descend(&at));
	return view;
}

/* Whether the code's type for an access is one that the structure has there. */
static bool
agrees(struct instances *instances, const struct mt_site *site, uint64_t offset)
{
	struct nesting at = {
	    .type = instances->structure->type, .offset = offset};

	if (!nesting_find(&at, site->type))
		return false;
	instances->outside.extends_first_member |=
	    at.offset == offset && !at.is_element;
	return true;
}

static bool
find_in_variable(struct instances *instances, const struct mt_event *access,
    const struct place *place, struct instance *instance)
{
	const struct mt_site *site = instances->program->sites[access->site];
	struct nesting at = {
	    .type = place->variable->type, .offset = place->offset};

	if (at.type == NULL || !nesting_find(&at, instances->structure->type))
		return false;
	instance->home_base = instance->base = access->address - at.offset;
	instance->home = at.is_element || at.type == place->variable->type ?
	    IN_ARRAY :
	    IN_OTHER;
	if (at.is_element)
		instance->home_base = access->address - at.array_offset;
	if (instances->sites[access->site].relation == SITE_OTHER_TYPE &&
	    !agrees(instances, site, at.offset))
		instances->outside.cast = site;
	return true;
}

/* The offset in its instance that a habit gives to a byte of a block. */
static bool
offset_by_habit(const struct structure *structure, const struct habit *habit,
    const struct place *place, uint64_t *offset)
{
	if (place->offset < habit->first)
		return false;
	*offset = place->offset - habit->first;
	if (habit->repeats)
		*offset %= structure->size;
	return *offset < structure->size || structure->has_tail;
}

static struct habit *
learn(struct instances *instances, struct habit *habit,
    const struct place *place, uint64_t start)
{
	uint64_t size = instances->structure->size;

	if (habit == NULL) {
		habit = g_new0(struct habit, 1);
		habit->first = start;
		g_hash_table_insert(
		    instances->habits, (void *)place->object->name, habit);
	}
	if (start == habit->first)
		return habit;
	habit->repeats = true;
	habit->is_mixed |= start % size != habit->first % size ||
	    instances->structure->has_tail;
	if (!habit->is_mixed)
		habit->first = MIN(habit->first, start);
	return habit;
}

static void
find_home(const struct structure *structure, const struct habit *habit,
    const struct place *place, struct instance *instance)
{
	instance->home = IN_OTHER;
	if (habit == NULL || habit->is_mixed)
		return;
	if (habit->repeats) {
		instance->home = IN_ARRAY;
		instance->home_base = place->base + habit->first;
	} else if (place->size <= structure->size + MAX_BLOCK_OVERHEAD ||
	    structure->has_tail) {
		instance->home = IN_OWN_BLOCK;
		instance->home_base = place->base;
	}
}

static size_t
recent_index(uint64_t base)
{
	return base / sizeof(uint64_t) % RECENT_INSTANCES;
}

/* Whether a typed access has lately shown an instance to start here. */
static bool
is_recent(
    const struct instances *instances, uint64_t base, const struct place *place)
{
	return instances->recent[recent_index(base)].base == base &&
	    instances->recent[recent_index(base)].serial == place->serial;
}

/*
 * The site's own offset is unsure for an indexed access. A guess is believed if
 * it lands in the same member, by the block's habit or as in a plain array.
 */
static void
find_typed(struct instances *instances, const struct mt_event *access,
    const struct place *place, struct habit *habit, struct instance *instance)
{
	const struct structure *structure = instances->structure;
	const struct site_view *view = &instances->sites[access->site];
	struct habit usual = {.repeats = !structure->has_tail};
	uint64_t offset = view->offset, guess;
	bool is_sure = view->relation == SITE_EXACT;

	if (!is_sure &&
	    offset_by_habit(structure,
		habit != NULL && (habit->repeats || habit->first != 0) ? habit :
									 &usual,
		place, &guess) &&
	    (is_sure = structure_member_at(structure, guess) ==
		    structure_member_at(structure, offset)))
		offset = guess;
	instance->base = access->address - offset;
	if (is_sure && place->size != 0 && offset <= place->offset) {
		habit = learn(instances, habit, place, place->offset - offset);
		habit->is_mixed |= view->is_embedded;
		instances->recent[recent_index(instance->base)].base =
		    instance->base;
		instances->recent[recent_index(instance->base)].serial =
		    place->serial;
	} else {
		habit = NULL;
	}
	find_home(structure, habit, place, instance);
}

static bool
find_by_habit(struct instances *instances, const struct mt_event *access,
    const struct place *place, struct habit *habit, struct instance *instance)
{
	const struct mt_site *site = instances->program->sites[access->site];
	uint64_t offset;

	if (habit == NULL ||
	    !offset_by_habit(instances->structure, habit, place, &offset))
		return false;
	instance->base = access->address - offset;
	if (instances->sites[access->site].relation == SITE_OTHER_TYPE &&
	    !agrees(instances, site, offset)) {
		habit->is_mixed = true;
		if (is_recent(instances, instance->base, place) &&
		    !habit->repeats)
			instances->outside.cast = site;
	}
	find_home(instances->structure, habit, place, instance);
	return !habit->is_mixed;
}

static bool
find(struct instances *instances, const struct mt_event *access,
    const struct place *place, struct instance *instance)
{
	const struct site_view *view = &instances->sites[access->site];
	struct habit *habit;

	if (place->variable != NULL &&
	    find_in_variable(instances, access, place, instance))
		return true;
	habit = g_hash_table_lookup(instances->habits, place->object->name);
	if (view->relation == SITE_UNTYPED && habit != NULL &&
	    habit->is_mixed) {
		*instance = (struct instance){
		    access->address, IN_OTHER, access->address};
		return is_recent(instances, access->address, place);
	}
	if (view->relation != SITE_EXACT && view->relation != SITE_INDEXED)
		return find_by_habit(instances, access, place, habit, instance);
	find_typed(instances, access, place, habit, instance);
	return true;
}

/* Copying one member, such as a buffer, says nothing of the others' order. */
static void
note_outside_use(struct instances *instances, const struct mt_event *access,
    const struct place *place, uint64_t offset)
{
	const struct structure *structure = instances->structure;
	const struct site_view *view = &instances->sites[access->site];
	const struct mt_site *site = instances->program->sites[access->site];
	unsigned first, last;

	instances->outside.is_mapped |=
	    place->object->is_shared || place->object->mapped_file != NULL;
	if (!view->is_transfer && view->relation != SITE_UNTYPED)
		return;
	first = structure_member_at(structure, offset);
	last = structure_member_at(structure, offset + access->size - 1);
	if (first != last && view->is_transfer)
		instances->outside.transfer = site;
	else if (first != last &&
	    (first != 0 ||
		last != structure_member_at(structure, structure->size)))
		instances->outside.partial_copy = site;
}

bool
instances_find(struct instances *instances, const struct mt_event *access,
    const struct place *place, struct instance *instance)
{
	const struct mt_site *site = instances->program->sites[access->site];
	struct site_view *view = &instances->sites[access->site];

	if (view->relation == SITE_UNSEEN)
		*view = view_of(instances->structure, site);
	if (!find(instances, access, place, instance))
		return false;
	note_outside_use(
	    instances, access, place, access->address - instance->base);
	return true;
}
