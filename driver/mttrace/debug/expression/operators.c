#include "debug/expression/operators.h"

#include <inttypes.h>
#include <string.h>

#include "debug/expression/string_values.h"
#include "debug/expression/wrappers.h"
#include "debug/symbols/error.h"

static bool
take_address(
    struct value *value, const struct declaration *type, GError **error)
{
	enum certainty certainty = value->certainty;

	if (!value->is_in_memory || value->bit_count != 0)
		return debug_fail(error,
		    "Attempt to take address of value not located in memory.");
	*value = value_of_integer(type_pointer_to(type), value->address);
	value->certainty = certainty;
	return true;
}

bool
operand_read(struct target *target, struct value *value, struct number *number,
    GError **error)
{
	if (type_is(value->type, DECLARED_ARRAY) &&
	    !take_address(value, type_target(value->type), error))
		return false;
	if (type_is(value->type, DECLARED_SIGNATURE) &&
	    !take_address(value, value->type, error))
		return false;
	if (!type_is_number(value->type))
		return debug_fail(error,
		    "Argument to arithmetic operation not a number or boolean.");
	*number = value_number(target, value);
	if (number->certainty > BYTE_LAST_SEEN)
		return debug_fail(error, "A value that this needs is %s.",
		    certainty_name(number->certainty));
	return true;
}

struct value
value_of_truth(
    const struct target *target, bool truth, enum certainty certainty)
{
	const struct declaration *function = scope_function(target->scope);
	bool is_cxx =
	    function != NULL && (function->flags & DECLARED_IN_CXX) != 0;
	struct value value =
	    value_of_integer(type_basic(is_cxx ? TYPE_BOOL : TYPE_INT), truth);

	value.certainty = certainty;
	return value;
}

static enum basic_type
promote(const struct declaration *type)
{
	uint64_t size = type_size(type);
	bool is_unsigned = size >= 4 && !type_is_signed(type);

	if (type_is(type, DECLARED_FLOAT))
		return TYPE_FLOAT + (size > 4) + (size > 8);
	return TYPE_INT + 2 * (size > 4) + 2 * (size > 8) + is_unsigned;
}

static struct number
convert(struct target *target, struct number number, enum basic_type type)
{
	struct value value = value_of_number(type_basic(type), number);

	return value_number(target, &value);
}

static bool
dereference(struct target *target, struct value *value, GError **error)
{
	struct number address;

	pointer_unwrap(target, value);
	if (type_is(value->type, DECLARED_ARRAY)) {
		*value = value_part(value, type_target(value->type), 0);
		return true;
	}
	if (!operand_read(target, value, &address, error))
		return false;
	if (type_is_integer(value->type))
		*value = value_of_number(
		    type_pointer_to(type_basic(TYPE_LONG)), address);
	if (!type_is(value->type, DECLARED_POINTER) ||
	    type_resolve(type_target(value->type)) == NULL)
		return debug_fail(
		    error, "Attempt to take contents of a non-pointer value.");
	*value = value_pointee(target, value);
	return true;
}

bool
operator_unary(struct target *target, const char *sign, struct value *value,
    GError **error)
{
	struct number number;

	if (*sign == '&')
		return take_address(value, value->type, error);
	if (*sign == '*')
		return dereference(target, value, error);
	if (!operand_read(target, value, &number, error))
		return false;
	if (*sign == '!') {
		*value = value_of_truth(target,
		    number.integer == 0 && number.real == 0, number.certainty);
		return true;
	}
	if (*sign == '~' && number.is_real)
		return debug_fail(error, "Integer-only operation ~.");
	if (*sign == '-')
		number.real = -number.real;
	if (*sign != '+')
		number.integer = (__int128)(~(unsigned __int128)number.integer +
		    (*sign == '-'));
	*value = value_of_number(type_basic(promote(value->type)), number);
	return true;
}

static bool
is_comparison(const char *sign)
{
	return sign[1] == '=' ||
	    (sign[1] == '\0' && strchr("<>", *sign) != NULL);
}

static bool
compare(const char *sign, struct number a, struct number b, bool is_signed)
{
	bool is_equal = a.is_real ? a.real == b.real : a.integer == b.integer;
	bool is_less = is_signed ?
	    a.integer < b.integer :
	    (unsigned __int128)a.integer < (unsigned __int128)b.integer;
	bool is_more = !is_less && !is_equal;

	if (a.is_real) {
		is_less = a.real < b.real;
		is_more = a.real > b.real;
	}
	if (*sign == '!')
		return !is_equal;
	return (*sign == '<' && is_less) || (*sign == '>' && is_more) ||
	    (sign[1] == '=' && is_equal);
}

static bool
compute_real(char sign, long double *a, long double b, GError **error)
{
	if (strchr("+-*/", sign) == NULL)
		return debug_fail(
		    error, "Integer-only operation on a real number.");
	if (sign == '+' || sign == '-')
		*a += sign == '+' ? b : -b;
	else
		*a = sign == '*' ? *a * b : *a / b;
	return true;
}

static unsigned __int128
divide(char sign, __int128 a, __int128 b, bool is_signed)
{
	unsigned __int128 x = a, y = b;

	if (!is_signed)
		return sign == '/' ? x / y : x % y;
	if (b == -1)
		return sign == '/' ? -x : 0;
	return sign == '/' ? a / b : a % b;
}

/* Unsigned arithmetic wraps, so no operands can make this undefined. */
static unsigned __int128
compute_integer(char sign, __int128 a, __int128 b, bool is_signed)
{
	unsigned __int128 x = a, y = b;

	switch (sign) {
	case '+':
		return x + y;
	case '-':
		return x - y;
	case '*':
		return x * y;
	case '&':
		return x & y;
	case '|':
		return x | y;
	case '^':
		return x ^ y;
	case '<':
		return y < 128 ? x << y : 0;
	case '>':
		return is_signed ? (unsigned __int128)(a >> MIN(y, 127)) :
				   x >> MIN(y, 127);
	default:
		return divide(sign, a, b, is_signed);
	}
}

static uint64_t
stride_of(const struct declaration *pointer)
{
	return MAX(type_size(type_target(pointer)), 1);
}

static bool
offset_pointer(const char *sign, struct value *left, const struct value *right,
    struct number *numbers, GError **error)
{
	bool is_left = type_is(left->type, DECLARED_POINTER);
	bool is_right = type_is(right->type, DECLARED_POINTER);
	const struct declaration *type = is_left ? left->type : right->type;
	struct number result = numbers[0];
	uint64_t a = numbers[!is_left].integer, b = numbers[is_left].integer;

	if (numbers[0].is_real || numbers[1].is_real ||
	    (*sign == '+' ? is_left && is_right : *sign != '-' || !is_left))
		return debug_fail(error,
		    "Argument to arithmetic operation not a number or boolean.");
	if (is_left && is_right) {
		result.integer = (int64_t)(a - b) / (__int128)stride_of(type);
		type = type_basic(TYPE_LONG);
	} else {
		result.integer = a + (*sign == '+' ? b : -b) * stride_of(type);
	}
	*left = value_of_number(type, result);
	return true;
}

static bool
repeat(struct target *target, struct value *first, struct value count,
    GError **error)
{
	struct number number;

	if (!first->is_in_memory || first->bit_count != 0)
		return debug_fail(
		    error, "Only values in memory can be extended with '@'.");
	if (!operand_read(target, &count, &number, error))
		return false;
	if (number.integer <= 0)
		return debug_fail(
		    error, "The count after '@' must be positive.");
	first->type = type_array_of(first->type, number.integer);
	return true;
}

bool
operator_binary(struct target *target, const char *sign, struct value *left,
    struct value right, GError **error)
{
	struct number both[2], *a = &both[0], *b = &both[1];

	if (*sign == '@')
		return repeat(target, left, right, error);
	if (is_comparison(sign) &&
	    (value_is_string_object(target, left) ||
		value_is_string_object(target, &right)))
		return string_order(target, *left, right, left, error) &&
		    operator_binary(target, sign, left,
			value_of_integer(type_basic(TYPE_INT), 0), error);
	if (!operand_read(target, left, a, error) ||
	    !operand_read(target, &right, b, error))
		return false;
	a->certainty = MAX(a->certainty, b->certainty);
	if (!is_comparison(sign) &&
	    (type_is(left->type, DECLARED_POINTER) ||
		type_is(right.type, DECLARED_POINTER)))
		return offset_pointer(sign, left, &right, both, error);
	bool is_shift = sign[0] == sign[1] && *sign != '=' && !b->is_real;
	enum basic_type type =
	    MAX(promote(left->type), is_shift ? TYPE_INT : promote(right.type));
	bool is_signed = type_is_signed(type_basic(type));

	*a = convert(target, *a, type);
	*b = convert(target, *b, type);
	if (is_comparison(sign)) {
		*left = value_of_truth(
		    target, compare(sign, *a, *b, is_signed), a->certainty);
		return true;
	}
	if (a->is_real && !compute_real(*sign, &a->real, b->real, error))
		return false;
	if (!a->is_real && b->integer == 0 && strchr("/%", *sign) != NULL)
		return debug_fail(error, "Division by zero");
	if (!a->is_real)
		a->integer = (__int128)compute_integer(
		    *sign, a->integer, b->integer, is_signed);
	*left = value_of_number(type_basic(type), *a);
	return true;
}

/* Finds how far into `derived` its base class is, if it has that one. */
static bool
find_base(const struct declaration *derived, const struct declaration *base,
    uint64_t *offset, unsigned depth)
{
	if (!type_is_record(derived) || !type_is_record(base) || depth > 8)
		return false;
	if (strcmp(type_resolve(derived)->name, type_resolve(base)->name) == 0)
		return true;
	FOR_CHILDREN (child, type_resolve(derived)) {
		if (child->kind == DECLARED_BASE_CLASS && child->flags == 0 &&
		    find_base(child->type, base, offset, depth + 1)) {
			*offset += child->value / 8;
			return true;
		}
	}
	return false;
}

static uint64_t
cast_offset(const struct declaration *from, const struct declaration *to)
{
	uint64_t offset = 0;

	if (find_base(from, to, &offset, 0))
		return offset;
	return find_base(to, from, &offset, 0) ? -offset : 0;
}

bool
operator_cast(struct target *target, const struct declaration *type,
    struct value *value, GError **error)
{
	struct number number;

	if (!type_is_number(type)) {
		if (!value->is_in_memory || type_resolve(type) == NULL)
			return debug_fail(error, "Invalid cast.");
		*value =
		    value_part(value, type, cast_offset(value->type, type));
		return true;
	}
	if (!operand_read(target, value, &number, error))
		return false;
	if (number.integer != 0 && type_is(type, DECLARED_POINTER) &&
	    type_is(value->type, DECLARED_POINTER))
		number.integer +=
		    cast_offset(type_target(value->type), type_target(type));
	*value = value_of_number(type, number);
	return true;
}
