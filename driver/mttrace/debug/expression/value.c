#include "debug/expression/value.h"

#include <string.h>

#define MEMBERS_SEARCHED_MAX 100000
#define NESTING_MAX 32

/* The bytes of a long double that hold its value. */
#define LONG_DOUBLE_BYTES (__LDBL_MANT_DIG__ == 64 ? 10 : 16)

struct value
value_at(const struct target *target, const struct declaration *type,
    uint64_t address)
{
	return (struct value){.type = type,
	    .is_in_memory = true,
	    .address = address,
	    .time = target->time};
}

struct value
value_of_integer(const struct declaration *type, __int128 integer)
{
	struct value value = {.type = type};

	memcpy(value.bytes, &integer, sizeof(integer));
	return value;
}

static __int128
integer_of(struct number number)
{
	if (!number.is_real)
		return number.integer;
	return number.real > -0x1p126L && number.real < 0x1p126L ?
	    (__int128)number.real :
	    0;
}

struct value
value_of_number(const struct declaration *type, struct number number)
{
	struct value value = value_of_integer(type, integer_of(number));
	long double real =
	    number.is_real ? number.real : (long double)number.integer;

	if (type_is(type, DECLARED_BOOL))
		value = value_of_integer(type, real != 0);
	else if (type_is(type, DECLARED_FLOAT) && type_size(type) == 4)
		memcpy(value.bytes, &(float){(float)real}, sizeof(float));
	else if (type_is(type, DECLARED_FLOAT) && type_size(type) == 8)
		memcpy(value.bytes, &(double){(double)real}, sizeof(double));
	else if (type_is(type, DECLARED_FLOAT))
		memcpy(value.bytes, &real, LONG_DOUBLE_BYTES);
	value.certainty = number.certainty;
	return value;
}

struct value
value_of_variable(struct target *target, const struct declaration *variable)
{
	struct value value = value_at(target, variable->type, variable->value);

	if (variable->kind == DECLARED_ENUMERATOR)
		return value_of_integer(
		    variable->type, (int64_t)variable->value);
	/* Only a function whose address is taken is also a symbol. */
	if (variable->kind == DECLARED_FUNCTION)
		return (struct value){
		    variable->type, .certainty = BYTE_UNKNOWN};
	if (variable->kind < DECLARED_GLOBAL)
		return target->locate(target, variable);
	if (variable->kind == DECLARED_SYMBOL && variable->type == NULL)
		value.type = variable->size == 0 ?
		    type_basic(TYPE_CODE) :
		    type_array_of(
			type_basic(TYPE_UNSIGNED_CHAR), variable->size);
	if (variable->value == 0 ||
	    (variable->kind == DECLARED_GLOBAL &&
		variable->size < type_size(variable->type)))
		value.certainty = BYTE_OPTIMISED_OUT;
	return value;
}

enum certainty
value_read(struct target *target, const struct value *value, uint64_t offset,
    size_t size, uint8_t *bytes, uint8_t *certainties)
{
	const void *own = value->literal != NULL ?
	    (const void *)value->literal :
	    value->bytes;
	uint64_t own_size = value->literal != NULL ?
	    strlen(value->literal) + 1 :
	    sizeof(value->bytes);
	enum certainty worst = value->certainty;

	memset(bytes, 0, size);
	memset(certainties, BYTE_KNOWN, size);
	if (value->is_in_memory && value->certainty <= BYTE_LAST_SEEN)
		target->read(target, value->time, value->address + offset, size,
		    bytes, certainties);
	for (size_t i = 0; i < size; i++) {
		if (!value->is_in_memory && offset < own_size &&
		    i < own_size - offset)
			bytes[i] = ((const uint8_t *)own)[offset + i];
		else if (!value->is_in_memory)
			certainties[i] = BYTE_UNKNOWN;
		certainties[i] = MAX(certainties[i], value->certainty);
		worst = MAX(worst, certainties[i]);
	}
	return worst;
}

size_t
value_read_string(struct target *target, const struct value *value,
    uint64_t offset, size_t size, uint8_t *bytes, uint8_t *certainties)
{
	if (target->read_string == NULL || !value->is_in_memory ||
	    value->certainty > BYTE_LAST_SEEN) {
		value_read(target, value, offset, size, bytes, certainties);
		return size;
	}
	size = target->read_string(target, value->time, value->address + offset,
	    size, bytes, certainties);
	for (size_t i = 0; i < size; i++)
		certainties[i] = MAX(certainties[i], value->certainty);
	return size;
}

static bool
is_quadruple(const struct declaration *type)
{
	return LONG_DOUBLE_BYTES != 16 &&
	    strstr(type_resolve(type)->name, "128") != NULL;
}

bool
type_is_number(const struct declaration *type)
{
	uint64_t size = type_size(type);

	if (type_is(type, DECLARED_FLOAT))
		return size == 4 || size == 8 ||
		    (size == 16 && !is_quadruple(type));
	return (type_is_integer(type) || type_is(type, DECLARED_POINTER) ||
		   type_is_reference(type)) &&
	    size >= 1 && size <= sizeof(__int128);
}

static long double
real_of(const uint8_t *bytes, size_t size)
{
	union {
		float single;
		double twice;
		long double extended;
	} real = {.extended = 0};

	memcpy(&real, bytes, size);
	if (size == sizeof(float))
		return real.single;
	return size == sizeof(double) ? real.twice : real.extended;
}

struct number
value_number(struct target *target, const struct value *value)
{
	struct number number = {.is_real = type_is(value->type, DECLARED_FLOAT),
	    .certainty = BYTE_UNKNOWN};
	uint8_t bytes[sizeof(__int128)] = {0}, certainties[sizeof(bytes)];
	unsigned __int128 bits;

	if (!type_is_number(value->type))
		return number;
	unsigned width = value->bit_count != 0 ? value->bit_count :
						 8 * type_size(value->type);
	size_t size = MIN((value->bit_offset + width + 7) / 8,
	    number.is_real ? LONG_DOUBLE_BYTES : sizeof(bytes));

	number.certainty =
	    value_read(target, value, 0, size, bytes, certainties);
	if (number.is_real) {
		number.real = real_of(bytes, size);
		return number;
	}
	memcpy(&bits, bytes, sizeof(bits));
	bits = bits >> value->bit_offset << (128 - width);
	number.integer = type_is_signed(value->type) ?
	    (__int128)bits >> (128 - width) :
	    (__int128)(bits >> (128 - width));
	return number;
}

struct value
value_part(
    const struct value *whole, const struct declaration *type, uint64_t offset)
{
	struct value part = *whole;

	part.type = type;
	part.bit_offset = part.bit_count = 0;
	if (whole->is_in_memory)
		part.address += offset;
	else if (whole->literal != NULL && offset <= strlen(whole->literal))
		part.literal += offset;
	else if (whole->literal == NULL && offset < sizeof(part.bytes))
		memmove(part.bytes, part.bytes + offset,
		    sizeof(part.bytes) - offset);
	else
		part.certainty = MAX(part.certainty, BYTE_UNKNOWN);
	return part;
}

/* The object's virtual table says where such a base is. */
static struct value
virtual_base(struct target *target, const struct value *record,
    const struct declaration *base)
{
	const struct declaration *word = type_basic(TYPE_LONG);
	struct value pointer = value_part(record, type_pointer_to(word), 0);
	struct value table = value_pointee(target, &pointer);
	struct value entry = value_part(&table, word, -base->value);
	struct number offset = value_number(target, &entry);
	struct value part = value_part(record, base->type, offset.integer);

	part.certainty = MAX(part.certainty, offset.certainty);
	return part;
}

/*
 * Each of the C library's locks, conditions and semaphores is a union with a
 * member "__align". The library changes them without the recorder's knowledge.
 */
static bool
is_kept_by_libc(const struct declaration *member)
{
	if (!g_str_has_prefix(member->name, "__") || member->parent == NULL ||
	    member->parent->kind != DECLARED_UNION)
		return false;
	FOR_CHILDREN (sibling, member->parent)
		if (strcmp(sibling->name, "__align") == 0)
			return true;
	return false;
}

struct value
value_child(struct target *target, const struct value *record,
    const struct declaration *child)
{
	if (child->kind == DECLARED_BASE_CLASS &&
	    (child->flags & DECLARED_VIRTUAL) != 0)
		return virtual_base(target, record, child);
	struct value part = value_part(record, child->type, child->value / 8);

	if (is_kept_by_libc(child))
		part.certainty = MAX(part.certainty, BYTE_UNKNOWN);
	if (child->size != 0 && type_is_integer(child->type)) {
		part.bit_offset = child->value % 8;
		part.bit_count = MIN(child->size, 120);
	}
	return part;
}

struct member_search {
	struct target *target;
	const char *name;
	struct value *found;
	unsigned effort;
};

static bool
find_member(
    struct member_search *search, const struct value *record, unsigned depth)
{
	if (!type_is_record(record->type) || depth > NESTING_MAX)
		return false;
	FOR_CHILDREN (child, type_resolve(record->type)) {
		if (strcmp(child->name, search->name) == 0) {
			*search->found =
			    value_child(search->target, record, child);
			return true;
		}
	}
	FOR_CHILDREN (child, type_resolve(record->type)) {
		if (*child->name != '\0' ||
		    search->effort++ > MEMBERS_SEARCHED_MAX)
			continue;
		struct value inner = value_child(search->target, record, child);

		if (find_member(search, &inner, depth + 1))
			return true;
	}
	return false;
}

bool
value_member(struct target *target, const struct value *record,
    const char *name, struct value *member)
{
	struct value whole = *record;

	return find_member(
	    &(struct member_search){target, name, member, 0}, &whole, 0);
}

struct value
value_pointee(struct target *target, const struct value *pointer)
{
	struct number address = value_number(target, pointer);
	struct value pointee =
	    value_at(target, type_target(pointer->type), address.integer);

	pointee.certainty = address.certainty;
	return pointee;
}
