#include "debuginfo/shape.h"

size_t
members_through(const struct type *record, uint64_t offset)
{
	size_t low = 0, high = record->member_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (record->members[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct type *
shape_type(const struct shape *shape)
{
	return shape != NULL && shape->kind >= SHAPE_ARRAY ? &shape->type :
							     NULL;
}

bool
location_descend(struct shape_location *location)
{
	const struct shape *shape = location->shape;

	if (shape->kind == SHAPE_ARRAY) {
		*location = (struct shape_location){
		    shape->target, location->offset % shape->type.stride};
		return true;
	}

	size_t count = members_through(&shape->type, location->offset);

	if (count == 0)
		return false;

	const struct member *member = &shape->type.members[count - 1];
	struct shape_location inner = {
	    shape->parts[count - 1], location->offset - member->offset};

	if ((count > 1 &&
		member[-1].offset + member[-1].size > location->offset) ||
	    (inner.offset >= member->size &&
		!(shape->is_open && count == shape->type.member_count)))
		return false;
	*location = inner;
	return true;
}

bool
location_encloses(struct shape_location outer, struct shape_location inner)
{
	if (outer.shape == NULL)
		return false;
	while (outer.shape != inner.shape)
		if (!location_descend(&outer))
			return false;
	return outer.offset == inner.offset;
}
