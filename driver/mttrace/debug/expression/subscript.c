#include "debug/expression/subscript.h"

#include "debug/expression/collections.h"
#include "debug/expression/containers.h"
#include "debug/expression/operators.h"
#include "debug/expression/templates.h"
#include "debug/symbols/error.h"

/* The elements of a collection are gone through in order, and no further. */
#define SEARCHED_MAX (1 << 18)

static bool
fail_to_reach(GError **error)
{
	return debug_fail(error,
	    "That element is not known, or is beyond the first %d.",
	    SEARCHED_MAX);
}

static bool
find_key(struct target *target, const struct collection *map, struct value key,
    struct value *found, GError **error)
{
	g_autoptr(GArray) pairs =
	    collection_elements(target, map, SEARCHED_MAX);
	bool is_whole =
	    pairs->len == map->length && map->certainty == BYTE_KNOWN;

	for (unsigned i = 0; i < pairs->len; i++) {
		const struct value *pair =
		    &g_array_index(pairs, struct value, i);
		struct value own;

		if (!value_member(target, pair, "first", &own) ||
		    !operator_binary(target, "==", &own, key, error))
			return fail_to_reach(error);
		if (value_number(target, &own).integer != 0)
			return value_member(target, pair, "second", found) ||
			    fail_to_reach(error);
		is_whole &= own.certainty == BYTE_KNOWN;
	}
	if (!is_whole)
		return fail_to_reach(error);
	return debug_fail(error, "The map has no such key.");
}

static bool
find_nth(struct target *target, const struct collection *collection, uint64_t n,
    struct value *found, GError **error)
{
	if (n >= collection->length && collection->certainty <= BYTE_LAST_SEEN)
		return debug_fail(error,
		    "It has only %" G_GUINT64_FORMAT " elements.",
		    collection->length);
	g_autoptr(GArray) elements = collection_elements(
	    target, collection, n < SEARCHED_MAX ? n + 1 : 0);

	if (n >= elements->len)
		return fail_to_reach(error);
	*found = g_array_index(elements, struct value, n);
	return true;
}

bool
subscript(struct target *target, struct value *base, struct value index,
    GError **error)
{
	struct collection collection;
	bool is_collection = collection_of(target, base, &collection);
	struct container container;
	struct number number;

	if (is_collection && collection.is_map)
		return find_key(target, &collection, index, base, error);
	if (!operand_read(target, &index, &number, error))
		return false;
	if (!type_is_integer(index.type))
		return debug_fail(error, "An index must be an integer.");
	if (is_collection)
		return find_nth(
		    target, &collection, number.integer, base, error);
	if (type_is(base->type, DECLARED_POINTER))
		return operator_binary(target, "+", base, index, error) &&
		    operator_unary(target, "*", base, error);
	if (type_instantiates(base->type, "std::array"))
		value_member(target, base, "_M_elems", base);
	if (type_is(base->type, DECLARED_ARRAY))
		container = container_of_array(base);
	else if (!container_of(target, base, &container))
		return debug_fail(error,
		    "Only an array, a pointer or a container can be indexed.");
	*base = container_element(&container, number.integer);
	base->certainty = MAX(base->certainty, number.certainty);
	return true;
}
