#include "analysis/compare/changes.h"

#include <stdlib.h>

#include "base/fingerprint.h"
#include "state/calls/own_code.h"

struct joiner {
	unsigned keys;
	struct source_match *match;
	GHashTable *by_key;
	GPtrArray *changes;

	/* Of the run that is being added. */
	enum run run;
	const struct mt_program *program;
	GHashTable *object_keys;
};

/* An object's name has the places of the calls that allocated it. */
static uint64_t
object_family(struct joiner *joiner, const struct object *object)
{
	static GRegex *place;
	g_autofree char *name = NULL;
	uint64_t key = object->kind;

	if (place == NULL)
		place = g_regex_new("[^ (]*:[0-9]+", G_REGEX_RAW, 0, NULL);
	name = g_regex_replace_literal(place, object->name, -1, 0, "", 0, NULL);
	if (object->kind == OBJECT_HEAP && object->position != NULL)
		key = source_match_line(
		    joiner->match, joiner->run, object->position);
	return fingerprint_text(key, name);
}

static int
by_name(const void *first, const void *second)
{
	return strverscmp(((const struct object *)first)->name,
	    ((const struct object *)second)->name);
}

/* Objects that differ only in the lines of their callers go by their order. */
static void
find_object_keys(struct joiner *joiner, const GArray *costs)
{
	g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
	g_autoptr(GList) objects = NULL;

	g_hash_table_remove_all(joiner->object_keys);
	for (size_t i = 0; i < costs->len; i++) {
		const struct object *object =
		    g_array_index(costs, struct placed_cost, i).place.object;

		if (object != NULL)
			g_hash_table_add(joiner->object_keys, (void *)object);
	}
	objects =
	    g_list_sort(g_hash_table_get_keys(joiner->object_keys), by_name);
	for (GList *link = objects; link != NULL; link = link->next) {
		uint64_t family = object_family(joiner, link->data);
		uint64_t rank =
		    (uint64_t)g_hash_table_lookup(ranks, (void *)family) + 1;

		g_hash_table_insert(ranks, (void *)family, (void *)rank);
		g_hash_table_insert(joiner->object_keys, link->data,
		    (void *)fingerprint_number(family, rank));
	}
}

static uint64_t
stack_key(struct joiner *joiner, const struct cost_place *place)
{
	g_autoptr(GPtrArray) positions = context_innermost_positions(
	    joiner->program, place->context, place->site, MISS_STACK_LINES);
	uint64_t key = 0;

	for (size_t i = 0; i < positions->len; i++) {
		const struct mt_position *at = positions->pdata[i];

		if ((joiner->keys & MISS_IN_OWN_CODE) == 0 ||
		    position_in_own_code(at) == at)
			key = fingerprint_number(key,
			    source_match_line(joiner->match, joiner->run, at));
	}
	return key;
}

static uint64_t
code_key(struct joiner *joiner, const struct cost_place *place)
{
	if (joiner->keys & MISS_BY_STACK)
		return stack_key(joiner, place);
	if (place->position == NULL)
		return 0;
	return (joiner->keys & MISS_BY_PLACE ? source_match_line :
					       source_match_function)(
	    joiner->match, joiner->run, place->position);
}

static uint64_t
place_key(struct joiner *joiner, const struct cost_place *place)
{
	uint64_t key = code_key(joiner, place);
	bool has_field_name =
	    place->field != NULL && place->field != object_brief(place->object);

	if (has_field_name)
		key = fingerprint_text(key, place->field);
	if (place->object != NULL &&
	    (joiner->keys & MISS_BY_OBJECT || !has_field_name))
		key = fingerprint_number(key,
		    (uint64_t)g_hash_table_lookup(
			joiner->object_keys, place->object));
	return key;
}

static void
add_cost(struct joiner *joiner, const struct placed_cost *cost)
{
	uint64_t key = place_key(joiner, &cost->place);
	struct change *change = g_hash_table_lookup(joiner->by_key, &key);

	if (change == NULL) {
		change = g_new0(struct change, 1);
		change->key = key;
		g_hash_table_add(joiner->by_key, change);
		g_ptr_array_add(joiner->changes, change);
	}
	change->is_in[joiner->run] = true;
	change->places[joiner->run] = cost->place;
	change->costs[joiner->run].of[cost->measure] += cost->amount;
}

/* The other measures break ties. */
static int
larger_first(const void *first, const void *second, void *chosen)
{
	const struct change *a = *(void *const *)first,
			    *b = *(void *const *)second;

	for (unsigned n = 0; n < MEASURE_COUNT; n++) {
		enum measure measure =
		    (GPOINTER_TO_UINT(chosen) + n) % MEASURE_COUNT;
		int64_t x = llabs(growth_of(a->costs, measure));
		int64_t y = llabs(growth_of(b->costs, measure));

		if (x != y)
			return x < y ? 1 : -1;
	}
	return 0;
}

GPtrArray *
changes_new(struct run_costs *const runs[RUN_COUNT], unsigned keys,
    enum measure measure)
{
	const struct run_costs *old = runs[RUN_BEFORE], *new = runs[RUN_AFTER];
	g_autoptr(GHashTable) by_key =
	    g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) object_keys = g_hash_table_new(NULL, NULL);
	struct joiner joiner = {.keys = keys,
	    .match = source_match_new(
		(const struct mt_program *[]){old->program, new->program},
		(const uint64_t *[]){old->tally, new->tally}),
	    .by_key = by_key,
	    .changes = g_ptr_array_new_with_free_func(g_free),
	    .object_keys = object_keys};

	for (; joiner.run < RUN_COUNT; joiner.run++) {
		const GArray *costs = runs[joiner.run]->costs;

		joiner.program = runs[joiner.run]->program;
		find_object_keys(&joiner, costs);
		for (size_t i = 0; i < costs->len; i++)
			add_cost(&joiner,
			    &g_array_index(costs, struct placed_cost, i));
	}
	source_match_free(joiner.match);
	g_ptr_array_sort_with_data(
	    joiner.changes, larger_first, GUINT_TO_POINTER(measure));
	return joiner.changes;
}
