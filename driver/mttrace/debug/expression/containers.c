#include "debug/expression/containers.h"

#include <string.h>

#define PARTS_SEARCHED_MAX 64

/* Follows a path of members, and reads the number at its end. */
static bool
read_member(struct target *target, struct container *container,
    struct value value, const char *const *path, uint64_t *result)
{
	for (; *path != NULL; path++)
		if (!value_member(target, &value, *path, &value))
			return false;
	struct number number = value_number(target, &value);

	container->certainty = MAX(container->certainty, number.certainty);
	if (container->first.type == NULL)
		container->first = value_pointee(target, &value);
	*result = number.integer;
	return type_is_number(value.type);
}

#define READ(result, ...)                      \
	read_member(target, container, *value, \
	    (const char *const[]){__VA_ARGS__, NULL}, result)

static bool
find_string(struct target *target, const struct value *value,
    struct container *container)
{
	uint64_t start;

	container->kind = CONTAINER_STRING;
	if (g_str_has_prefix(
		type_resolve(value->type)->name, "std::basic_string_view"))
		return READ(&start, "_M_str") &&
		    READ(&container->length, "_M_len");
	return READ(&start, "_M_dataplus", "_M_p") &&
	    READ(&container->length, "_M_string_length");
}

static bool
find_bits(struct target *target, const struct value *value,
    struct container *container)
{
	uint64_t start, finish, extra, end;

	container->kind = CONTAINER_BITS;
	if (!READ(&start, "_M_impl", "_M_start", "_M_p") ||
	    !READ(&finish, "_M_impl", "_M_finish", "_M_p") ||
	    !READ(&extra, "_M_impl", "_M_finish", "_M_offset") ||
	    !READ(&end, "_M_impl", "_M_end_of_storage"))
		return false;
	container->length = 8 * (finish - start) + extra;
	container->capacity = 8 * (end - start);
	return true;
}

static bool
find_vector(struct target *target, const struct value *value,
    struct container *container)
{
	uint64_t start, finish, end, size;

	container->kind = CONTAINER_VECTOR;
	if (!READ(&start, "_M_impl", "_M_start") ||
	    !READ(&finish, "_M_impl", "_M_finish") ||
	    !READ(&end, "_M_impl", "_M_end_of_storage") ||
	    (size = type_size(container->first.type)) == 0)
		return false;
	container->length = (finish - start) / size;
	container->capacity = (end - start) / size;
	return true;
}

bool
container_of(struct target *target, const struct value *value,
    struct container *container)
{
	if (!type_is_record(value->type))
		return false;
	const char *name = type_resolve(value->type)->name;

	*container = (struct container){0};
	if (g_str_has_prefix(name, "std::__cxx11::basic_string<char,") ||
	    g_str_has_prefix(name, "std::basic_string_view<char,"))
		return g_str_has_suffix(name, ">") &&
		    find_string(target, value, container);
	if (!g_str_has_prefix(name, "std::vector<") ||
	    !g_str_has_suffix(name, ">"))
		return false;
	return g_str_has_prefix(name, "std::vector<bool,") ?
	    find_bits(target, value, container) :
	    find_vector(target, value, container);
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

/* The pointer to the object comes first, but for a pointer to a deleter. */
static bool
find_pointer(struct target *target, struct value *value, unsigned *effort)
{
	if (!type_is_record(value->type))
		return type_is(value->type, DECLARED_POINTER) &&
		    !type_is(type_target(value->type), DECLARED_SIGNATURE);
	FOR_CHILDREN(child, type_resolve(value->type))
	{
		struct value part = value_child(target, value, child);

		if (++*effort > PARTS_SEARCHED_MAX)
			break;
		if (find_pointer(target, &part, effort)) {
			*value = part;
			return true;
		}
	}
	return false;
}

bool
smart_pointer_unwrap(struct target *target, struct value *value)
{
	const char *name =
	    type_is_record(value->type) ? type_resolve(value->type)->name : "";

	return (g_str_has_prefix(name, "std::unique_ptr<") ||
		   g_str_has_prefix(name, "std::shared_ptr<")) &&
	    g_str_has_suffix(name, ">") &&
	    find_pointer(target, value, &(unsigned){0});
}
