#include "debug/expression/wrappers.h"

#include "debug/expression/collections.h"
#include "debug/expression/templates.h"

#define PARTS_SEARCHED_MAX 64

/* The pointer to the object comes first, but for a pointer to a deleter. */
static bool
find_pointer(struct target *target, struct value *value, unsigned *effort)
{
	if (!type_is_record(value->type))
		return type_is(value->type, DECLARED_POINTER) &&
		    !type_is(type_target(value->type), DECLARED_SIGNATURE);
	FOR_CHILDREN (child, type_resolve(value->type)) {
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
	return (type_instantiates(value->type, "std::unique_ptr") ||
		   type_instantiates(value->type, "std::shared_ptr")) &&
	    find_pointer(target, value, &(unsigned){0});
}

bool
pointer_unwrap(struct target *target, struct value *value)
{
	return smart_pointer_unwrap(target, value) ||
	    iterator_unwrap(target, value);
}

bool
adaptor_unwrap(struct target *target, struct value *value)
{
	return (type_instantiates(value->type, "std::stack") ||
		   type_instantiates(value->type, "std::queue") ||
		   type_instantiates(value->type, "std::priority_queue")) &&
	    value_member(target, value, "c", value);
}
