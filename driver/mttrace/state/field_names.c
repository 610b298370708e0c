/*
 * A variable's own type knows most: the whole path to a field, and where an
 * overflow lands. It is used whenever it has, at that address, the type that
 * the code took it for. Otherwise, as in a pool of bytes, the code is believed.
 *
 * A block's type is only what its allocation was used as. It names the accesses
 * that have no type, and may lengthen the path of one that has, but it never
 * contradicts the code.
 */
#include "state/field_names.h"

#include <glib.h>
#include <string.h>

static const char anonymous[] = "(anonymous)";

static const char *
name_in_type(struct fields *fields, const struct mt_type *type, uint64_t offset,
    uint64_t size)
{
	return field_at(
	    fields, (struct question){type, NULL, anonymous, offset, size})
	    .name;
}

static struct field
field_of_site(struct fields *fields, struct field_query query)
{
	const struct mt_site *site = query.site;

	if (site->type == NULL)
		return field_from(NULL, 0);
	return (struct field){
	    name_in_type(fields, site->type, site->type_offset, query.size), 0,
	    UINT64_MAX, .size = query.size};
}

/* Asks about one of an array's elements. Several count as a whole one. */
static struct field
answer_in_element(struct fields *fields, struct question q, uint64_t stride)
{
	uint64_t offset = q.offset %= stride, size = q.size;
	struct field field;

	if (size > stride - offset) {
		q.offset = 0;
		q.size = stride;
	}
	field = field_at(fields, q);
	if (size > stride - offset)
		field = field_exactly(field.name, offset, size);
	field.high = field.size == 0 ? MIN(field.high, stride) : field.high;
	field.period = stride;
	return field;
}

/*
 * Whether the type has what the code took the bytes for, but at another place.
 * That happens where two locals share a slot. An array may merely be overrun.
 */
static bool
is_displaced(struct fields *fields, const struct question *q, const char *own)
{
	if (q->seen_as == NULL || type_is_same(q->type, q->seen_as) ||
	    strchr(own, '[') != NULL)
		return false;
	uint64_t within = type_offset_within(q->type, q->offset, q->seen_as, 0);

	return within != NOWHERE &&
	    name_in_type(fields, q->seen_as, within, q->size) != own;
}

struct field
field_of_variable(struct fields *fields, const struct mt_variable *variable,
    struct field_query query)
{
	const struct mt_type *type = variable->type;
	struct question q = {
	    type, query.site->type, variable->name, query.offset, query.size};
	struct field field;

	if (type == NULL || (type->stride != 0 && type->element == NULL)) {
		if (q.seen_as != NULL || (type == NULL && *q.variable == '\0'))
			return field_of_site(fields, query);
		q.offset = 0;
		q.size = 1;
		return field_from(field_at(fields, q).name, 0);
	}
	/* An array of named records goes by the record's name alone. */
	if (type->stride != 0 && *type->element->name != '\0')
		q.type = type->element;
	field = type->stride != 0 ? answer_in_element(fields, q, type->stride) :
				    field_at(fields, q);
	const char *own = field_of_site(fields, query).name;

	if (field.name == NULL)
		field.name = own;
	else if (is_displaced(fields, &q, own))
		field = field_exactly(own, query.offset, query.size);
	else if (*field.name == '\0')
		field.name = NULL;
	return field;
}

enum repetition
type_repetition(const struct mt_type *type, uint64_t size, bool is_array)
{
	if (type->size == 0 || size <= type->size || size % type->size != 0)
		return REPEATS_NOT;
	if (is_array)
		return REPEATS_SURELY;
	return type_is_open(type) ? REPEATS_NOT : REPEATS_PERHAPS;
}

static struct field
field_of_untyped(struct fields *fields, const struct mt_type *type,
    enum repetition repeats, struct field_query query)
{
	struct question q = {type, NULL, anonymous, query.offset, query.size};

	if (repeats == REPEATS_SURELY)
		return answer_in_element(fields, q, type->size);
	if (type_is_open(type) ||
	    (q.offset < type->size && q.size <= type->size - q.offset))
		return field_at(fields, q);
	if (q.offset >= type->size)
		return field_from(NULL, type->size);
	return field_exactly(NULL, q.offset, q.size);
}

struct field
field_of_block(struct fields *fields, const struct mt_type *type,
    enum repetition repeats, struct field_query query)
{
	const struct mt_type *seen_as = query.site->type;
	struct field own = field_of_site(fields, query);

	if (type == NULL || (seen_as != NULL && type_is_same(type, seen_as)))
		return own;
	if (seen_as == NULL)
		return field_of_untyped(fields, type, repeats, query);
	if (repeats == REPEATS_NOT && query.offset >= type->size &&
	    !type_is_open(type))
		return (struct field){
		    own.name, type->size, UINT64_MAX, .size = own.size};

	uint64_t period = repeats != REPEATS_NOT ? type->size : 0;
	uint64_t offset = period != 0 ? query.offset % period : query.offset;
	struct field field = field_at(fields,
	    (struct question){type, seen_as, anonymous, offset, query.size});

	if (field.name == NULL ||
	    name_in_type(fields, seen_as,
		type_offset_within(type, offset, seen_as, 0),
		query.size) != own.name)
		field = field_exactly(own.name, offset, query.size);
	field.period = period;
	return field;
}
