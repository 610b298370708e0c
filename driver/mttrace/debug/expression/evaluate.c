#include "debug/expression/evaluate.h"

#include <stdlib.h>
#include <string.h>

#include "debug/expression/collections.h"
#include "debug/expression/containers.h"
#include "debug/expression/operators.h"
#include "debug/expression/string_values.h"
#include "debug/expression/subscript.h"
#include "debug/expression/wrappers.h"
#include "debug/symbols/error.h"

#define BASES_DEPTH_MAX 8

static bool
find_history(const struct target *target, const char *name, struct value *value,
    GError **error)
{
	uint64_t count = target->history != NULL ? target->history->len : 0;
	bool is_relative = name[1] == '$';
	const char *digits = name + 1 + is_relative;
	uint64_t number =
	    *digits != '\0' ? strtoull(digits, NULL, 10) : is_relative;

	if (digits[strspn(digits, "0123456789")] != '\0')
		return debug_fail(error,
		    "There is no %s: a trace has no registers, and no convenience "
		    "variables.",
		    name);
	if (is_relative || number == 0)
		number = count - number;
	if (number - 1 >= count)
		return debug_fail(
		    error, "History has not yet reached %s.", name);
	*value = g_array_index(target->history, struct value, number - 1);
	return true;
}

static bool
find_in_this(struct target *target, const char *name, struct value *value)
{
	const struct declaration *this =
	    symbols_find_local(target->scope, "this");

	if (this == NULL)
		return false;
	struct value pointer = value_of_variable(target, this);
	struct value object = value_pointee(target, &pointer);

	return value_member(target, &object, name, value);
}

static bool
find_name(struct target *target, const char *name, struct value *value)
{
	const struct declaration *found =
	    symbols_find_local(target->scope, name);

	if (found == NULL && find_in_this(target, name, value))
		return true;
	if (found == NULL)
		found =
		    symbols_find_global(target->symbols, target->scope, name);
	if (found != NULL)
		*value = value_of_variable(target, found);
	else if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
		*value = value_of_integer(type_basic(TYPE_BOOL), *name == 't');
	else if (strcmp(name, "NULL") == 0 || strcmp(name, "nullptr") == 0)
		*value = value_of_integer(type_pointer_to(NULL), 0);
	else
		return false;
	return true;
}

/* In a method, any name may be that of a member. */
bool
expression_check_names(const struct symbols *symbols,
    const struct declaration *scope, const struct expression *expression,
    GError **error)
{
	static const char *const constants[] = {
	    "true", "false", "NULL", "nullptr", NULL};

	if (expression == NULL)
		return true;
	const char *name = expression->text;

	if (expression->kind == EXPRESSION_NAME && *name != '$' &&
	    !g_strv_contains(constants, name) &&
	    symbols_find_local(scope, name) == NULL &&
	    symbols_find_local(scope, "this") == NULL &&
	    symbols_find_global(symbols, scope, name) == NULL)
		return debug_fail(
		    error, "No symbol \"%s\" in current context.", name);
	for (size_t i = 0; i < G_N_ELEMENTS(expression->operands); i++)
		if (!expression_check_names(
			symbols, scope, expression->operands[i], error))
			return false;
	return true;
}

/* An operand that is a reference stands for what it refers to. */
static bool
evaluate_operand(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	if (!evaluate(target, expression, value, error))
		return false;
	if (type_is_reference(value->type))
		*value = value_pointee(target, value);
	return true;
}

static bool
evaluate_truth(struct target *target, const struct expression *expression,
    struct number *truth, GError **error)
{
	struct value value;

	if (!evaluate_operand(target, expression, &value, error) ||
	    !operand_read(target, &value, truth, error))
		return false;
	truth->integer = truth->integer != 0 || truth->real != 0;
	return true;
}

/* As in gdb, a dot serves for an arrow, and an arrow for a dot. */
static bool
evaluate_object(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	if (!evaluate_operand(target, expression, value, error))
		return false;
	if (type_is(value->type, DECLARED_POINTER))
		*value = value_pointee(target, value);
	else if (type_is(value->type, DECLARED_ARRAY))
		*value = value_part(value, type_target(value->type), 0);
	return true;
}

static bool
find_static_member(struct target *target, const struct declaration *type,
    const char *name, struct value *value, unsigned depth)
{
	if (!type_is_record(type) || depth > BASES_DEPTH_MAX)
		return false;
	g_autofree char *qualified =
	    g_strconcat("::", type_resolve(type)->name, "::", name, NULL);

	if (find_name(target, qualified, value))
		return true;
	FOR_CHILDREN (child, type_resolve(type))
		if (child->kind == DECLARED_BASE_CLASS &&
		    find_static_member(
			target, child->type, name, value, depth + 1))
			return true;
	return false;
}

static bool
evaluate_member(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	if (!evaluate_object(target, expression->operands[0], value, error))
		return false;
	if (!type_is_record(value->type))
		return debug_fail(error,
		    "Attempt to extract a component of a value that is not a "
		    "structure.");
	if (value_member(target, value, expression->text, value))
		return true;
	if (pointer_unwrap(target, value))
		*value = value_pointee(target, value);
	return value_member(target, value, expression->text, value) ||
	    find_static_member(
		target, value->type, expression->text, value, 0) ||
	    debug_fail(error, "There is no member named %s.", expression->text);
}

static bool
call_on_strings(struct target *target, const struct expression *call,
    struct value *value, GError **error)
{
	unsigned count = g_str_has_suffix(call->text, "strlen") ? 1 : 2;
	struct value strings[2];

	for (unsigned i = 0; i < count; i++) {
		if (call->operands[i] == NULL)
			return debug_fail(
			    error, "Too few arguments in function call.");
		if (!evaluate_operand(
			target, call->operands[i], &strings[i], error))
			return false;
	}
	if (count == 1)
		return string_length(target, strings[0], value, error);
	if (!string_order(target, strings[0], strings[1], value, error))
		return false;
	if (*call->text == '$')
		*value = value_of_number(value->type,
		    (struct number){value_number(target, value).integer == 0,
			.certainty = value->certainty});
	return true;
}

/* Replaces a container by its length. Returns false for any other value. */
static bool
measure(struct target *target, struct value *value)
{
	struct container container;
	struct collection collection;
	struct number length;

	adaptor_unwrap(target, value);
	if (container_of(target, value, &container))
		length = (struct number){
		    container.length, .certainty = container.certainty};
	else if (collection_of(target, value, &collection))
		length = (struct number){
		    collection.length, .certainty = collection.certainty};
	else
		return false;
	*value = value_of_number(type_basic(TYPE_UNSIGNED_LONG), length);
	return true;
}

#define IS_ONE_OF(name, ...) \
	g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, name)

static bool
evaluate_call(struct target *target, const struct expression *call,
    struct value *value, GError **error)
{
	if (IS_ONE_OF(call->text, "$_streq", "$_strlen", "strcmp", "strlen"))
		return call_on_strings(target, call, value, error);
	if (call->operands[0] == NULL ||
	    !IS_ONE_OF(call->text, "size", "length", "empty") ||
	    !evaluate_object(target, call->operands[0], value, error) ||
	    !measure(target, value))
		return debug_fail(error,
		    "A recorded run cannot call %s. These are built in: strlen, "
		    "strcmp, $_streq, and size() and empty() of a container.",
		    call->text);
	if (*call->text == 'e') {
		struct number length = value_number(target, value);

		length.integer = length.integer == 0;
		*value = value_of_number(type_basic(TYPE_BOOL), length);
	}
	return true;
}

static bool
evaluate_binary(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	struct expression *const *operands = expression->operands;
	const char *sign = expression->text;
	struct number first, second;
	struct value right;

	if (strcmp(sign, "&&") != 0 && strcmp(sign, "||") != 0)
		return evaluate_operand(target, operands[0], value, error) &&
		    evaluate_operand(target, operands[1], &right, error) &&
		    operator_binary(target, sign, value, right, error);
	if (!evaluate_truth(target, operands[0], &first, error))
		return false;
	second = first;
	if (first.integer == (*sign == '&') &&
	    !evaluate_truth(target, operands[1], &second, error))
		return false;
	*value = value_of_truth(
	    target, second.integer, MAX(first.certainty, second.certainty));
	return true;
}

static bool
evaluate_choice(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	struct number truth;

	if (!evaluate_truth(target, expression->operands[0], &truth, error) ||
	    !evaluate(target, expression->operands[truth.integer ? 1 : 2],
		value, error))
		return false;
	value->certainty = MAX(value->certainty, truth.certainty);
	return true;
}

static void
read_ones(struct target *target, uint64_t time, uint64_t address, size_t size,
    uint8_t *bytes, uint8_t *certainties)
{
	(void)target, (void)time, (void)address;
	memset(bytes, 1, size);
	memset(certainties, BYTE_KNOWN, size);
}

/* A type does not depend on memory, so this does not need any to be known. */
static bool
type_of(struct target *target, const struct expression *expression,
    const struct declaration **type, GError **error)
{
	struct target real = *target;
	struct value value = expression->value;

	target->read = read_ones;
	bool is_found = expression->kind == EXPRESSION_TYPE ||
	    evaluate(target, expression, &value, error);

	target->read = real.read;
	*type = value.type;
	return is_found;
}

static bool
evaluate_sizeof(struct target *target, const struct expression *operand,
    struct value *value, GError **error)
{
	const struct declaration *type;

	if (!type_of(target, operand, &type, error))
		return false;
	if (type_is_reference(type))
		type = type_target(type);
	*value = value_of_integer(type_basic(TYPE_UNSIGNED_LONG),
	    type_resolve(type) != NULL ? type_size(type) : 1);
	return true;
}

bool
evaluate(struct target *target, const struct expression *expression,
    struct value *value, GError **error)
{
	const struct expression *first = expression->operands[0];
	const char *text = expression->text;
	struct value index;

	switch (expression->kind) {
	case EXPRESSION_CONSTANT:
		*value = expression->value;
		return true;
	case EXPRESSION_NAME:
		if (*text == '$')
			return find_history(target, text, value, error);
		return find_name(target, text, value) ||
		    debug_fail(
			error, "No symbol \"%s\" in current context.", text);
	case EXPRESSION_MEMBER:
		return evaluate_member(target, expression, value, error);
	case EXPRESSION_INDEX:
		return evaluate_operand(target, first, value, error) &&
		    evaluate_operand(
			target, expression->operands[1], &index, error) &&
		    subscript(target, value, index, error);
	case EXPRESSION_CALL:
		return evaluate_call(target, expression, value, error);
	case EXPRESSION_UNARY:
		return evaluate_operand(target, first, value, error) &&
		    operator_unary(target, text, value, error);
	case EXPRESSION_CAST:
		return evaluate_operand(target, first, value, error) &&
		    operator_cast(target, expression->value.type, value, error);
	case EXPRESSION_SIZEOF:
		return evaluate_sizeof(target, first, value, error);
	case EXPRESSION_BINARY:
		return evaluate_binary(target, expression, value, error);
	case EXPRESSION_CHOICE:
		return evaluate_choice(target, expression, value, error);
	default:
		return debug_fail(
		    error, "Attempt to use a type name as an expression");
	}
}

bool
evaluate_text(struct target *target, const char *text, struct value *value,
    GError **error)
{
	g_autoptr(expression_tree) tree =
	    expression_parse(text, target->symbols, target->scope, error);

	return tree != NULL && evaluate(target, tree, value, error);
}

bool
evaluate_condition(struct target *target, const struct expression *expression,
    bool *holds, GError **error)
{
	struct number truth;

	if (!evaluate_truth(target, expression, &truth, error))
		return false;
	*holds = truth.integer != 0;
	return true;
}

bool
evaluate_type(struct target *target, const char *text,
    const struct declaration **type, bool *is_named, GError **error)
{
	g_autoptr(expression_tree) tree =
	    expression_parse(text, target->symbols, target->scope, error);

	if (tree == NULL)
		return false;
	*is_named = tree->kind == EXPRESSION_NAME &&
	    !find_name(target, tree->text, &(struct value){0}) &&
	    (*type = symbols_find_type(
		 target->symbols, target->scope, tree->text, false)) != NULL;
	return *is_named || type_of(target, tree, type, error);
}
