#include "debug/expression/string_values.h"

#include <string.h>

#include "debug/expression/containers.h"
#include "debug/symbols/error.h"

#define LENGTH_MAX 65536
#define PART_SIZE 64

bool
value_is_string_object(struct target *target, const struct value *value)
{
	struct container container;

	return container_of(target, value, &container) &&
	    container.kind == CONTAINER_STRING;
}

enum certainty
string_read(
    struct target *target, struct value value, GString *text, size_t limit)
{
	uint8_t bytes[PART_SIZE], certainties[PART_SIZE];
	enum certainty certainty = BYTE_KNOWN;
	struct container container;

	if (container_of(target, &value, &container)) {
		value = container_element(&container, 0);
		limit = MIN(limit, container.length);
		certainty = container.certainty;
	} else if (type_is(value.type, DECLARED_POINTER)) {
		value = value_pointee(target, &value);
	}
	for (size_t done = 0, count; done < limit; done += count) {
		count = value_read_string(target, &value, done,
		    MIN(limit - done, PART_SIZE), bytes, certainties);
		for (size_t i = 0; i < count; i++) {
			certainty = MAX(certainty, certainties[i]);
			if (certainty > BYTE_LAST_SEEN || bytes[i] == '\0')
				return certainty;
			g_string_append_c(text, (char)bytes[i]);
		}
	}
	return certainty;
}

static bool
give_result(struct value *result, struct value number, enum certainty certainty,
    GError **error)
{
	*result = number;
	result->certainty = certainty;
	return certainty <= BYTE_LAST_SEEN ||
	    debug_fail(error, "A string that this needs is %s.",
		certainty_name(certainty));
}

bool
string_length(struct target *target, struct value string, struct value *length,
    GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	enum certainty certainty =
	    string_read(target, string, text, LENGTH_MAX);

	return give_result(length,
	    value_of_integer(type_basic(TYPE_UNSIGNED_LONG), text->len),
	    certainty, error);
}

bool
string_order(struct target *target, struct value first, struct value second,
    struct value *result, GError **error)
{
	g_autoptr(GString) a = g_string_new(NULL), b = g_string_new(NULL);
	enum certainty one = string_read(target, first, a, LENGTH_MAX);
	enum certainty other = string_read(target, second, b, LENGTH_MAX);
	int order = strcmp(a->str, b->str);

	return give_result(result,
	    value_of_integer(type_basic(TYPE_INT), (order > 0) - (order < 0)),
	    MAX(one, other), error);
}
