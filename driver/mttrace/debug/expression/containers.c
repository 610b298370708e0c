#include "debug/expression/containers.h"

#include <string.h>

#include "debug/expression/templates.h"

#define READ(path, result) \
	number_member_at(target, value, path, result, &container->certainty)

/* Reads the member that points to the first element. */
static bool
read_start(struct target *target, const struct value *value,
    struct container *container, const char *path, uint64_t *start)
{
	struct value pointer;

	if (!value_member_at(target, value, path, &pointer))
		return false;
	container->first = value_pointee(target, &pointer);
	return READ(path, start);
}

static bool
find_string(struct target *target, const struct value *value,
    struct container *container, const char *text, const char *length)
{
	g_autofree char *character =
	    template_argument(type_resolve(value->type)->name, 0);

	container->kind = CONTAINER_STRING;
	return strcmp(character, "char") == 0 &&
	    read_start(target, value, container, text, &(uint64_t){0}) &&
	    READ(length, &container->length);
}

static bool
find_bits(struct target *target, const struct value *value,
    struct container *container)
{
	uint64_t start, finish, extra, end;

	if (!read_start(
		target, value, container, "_M_impl._M_start._M_p", &start) ||
	    !READ("_M_impl._M_finish._M_p", &finish) ||
	    !READ("_M_impl._M_finish._M_offset", &extra) ||
	    !READ("_M_impl._M_end_of_storage", &end))
		return false;
	container->kind = CONTAINER_BITS;
	container->length = 8 * (finish - start) + extra;
	container->capacity = 8 * (end - start);
	return true;
}

static bool
find_vector(struct target *target, const struct value *value,
    struct container *container)
{
	uint64_t start, finish, end, size;

	if (!read_start(target, value, container, "_M_impl._M_start", &start) ||
	    !READ("_M_impl._M_finish", &finish) ||
	    !READ("_M_impl._M_end_of_storage", &end) ||
	    (size = type_size(container->first.type)) == 0)
		return false;
	container->kind = CONTAINER_VECTOR;
	container->length = (finish - start) / size;
	container->capacity = (end - start) / size;
	return true;
}

bool
container_of(struct target *target, const struct value *value,
    struct container *container)
{
	*container = (struct container){0};
	if (type_instantiates(value->type, "std::__cxx11::basic_string"))
		return find_string(target, value, container, "_M_dataplus._M_p",
		    "_M_string_length");
	if (type_instantiates(value->type, "std::basic_string_view"))
		return find_string(
		    target, value, container, "_M_str", "_M_len");
	return type_instantiates(value->type, "std::vector") &&
	    (find_bits(target, value, container) ||
		find_vector(target, value, container));
}

struct container
container_of_array(const struct value *array)
{
	return (struct container){CONTAINER_VECTOR,
	    value_part(array, type_target(array->type), 0),
	    .length = type_resolve(array->type)->value};
}

struct value
container_element(const struct container *container, uint64_t index)
{
	const struct value *first = &container->first;
	struct value element =
	    value_part(first, first->type, index * type_size(first->type));

	if (container->kind == CONTAINER_BITS) {
		element = value_part(first, type_basic(TYPE_BOOL), index / 8);
		element.bit_offset = index % 8;
		element.bit_count = 1;
	}
	element.certainty = MAX(element.certainty, container->certainty);
	return element;
}
