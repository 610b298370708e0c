#include "state/member_arrays.h"

#include <string.h>

bool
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
		*array = (struct member_array){offset - member->offset,
		    member->size, member->type->stride,
		    type->size - member->offset, member->offset == 0};
		return array->stride != 0 && array->size > array->stride &&
		    i + 1 < type->member_count &&
		    member[1].offset >= member->offset + member->size;
	}
	return false;
}
