/*
 * A size is passed on if it is only added to, rounded or clamped on the way. A
 * function that multiplies a count by a constant has chosen the size itself.
 */
#include "record/heap/sources.h"

#include <string.h>

#include "ir/globs.h"

/* The most values that one search looks at. */
#define EFFORT 24

/*
 * The optimiser removes a parameter that always has the same value. That one
 * counts as the last, in the function and at its calls.
 */
#define FIXED_PARAMETER MT_SOURCES

struct search {
	const struct traced_function *traced;
	const struct position *call;
	int effort;
};

static const struct mt_source chosen;

static struct mt_source find_source(struct search *, LLVMValueRef);

static bool
is_size(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	return LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
	    LLVMGetIntTypeWidth(type) >= 32 && LLVMGetIntTypeWidth(type) <= 64;
}

static bool
is_further(struct mt_source a, struct mt_source b)
{
	return a.inlined_calls != b.inlined_calls ?
	    a.inlined_calls > b.inlined_calls :
	    a.parameter != 0 && b.parameter == 0;
}

static struct mt_source
further(struct mt_source a, struct mt_source b)
{
	return is_further(b, a) ? b : a;
}

static bool
is_within(const struct position *inner, const struct position *frame)
{
	for (; inner != NULL; inner = inner->inlined_at)
		if (inner->inlined_at == frame->inlined_at &&
		    inner->symbol == frame->symbol)
			return true;
	return false;
}

/* A value made outside an inlined function was an argument of it. */
static struct mt_source
made_at(const struct search *search, const struct position *place)
{
	struct mt_source source = chosen;

	for (const struct position *at = search->call; at->inlined_at != NULL &&
	    !is_within(place, at) && source.inlined_calls < UINT8_MAX;
	    at = at->inlined_at)
		source.inlined_calls++;
	return source;
}

static struct mt_source
from_parameter(const struct search *search, LLVMValueRef parameter)
{
	struct mt_source source = made_at(search, NULL);
	unsigned number = 0;

	for (; parameter != NULL; parameter = LLVMGetPreviousParam(parameter))
		number += is_size(parameter);
	source.parameter = number <= MT_SOURCES ? number : 0;
	return source;
}

/*
 * A constant has no place. If a wrapper has added to it, or without -g, only
 * the wrapper's name shows that it was given a size.
 */
static bool
was_given(const struct search *search, const struct position *at, uint64_t size)
{
	g_autofree char *name =
	    g_ascii_strdown(at->function, (gssize)strcspn(at->function, "("));

	return strstr(name, "malloc") != NULL ||
	    strstr(name, "calloc") != NULL || strstr(name, "realloc") != NULL ||
	    types_was_given(search->traced->unit->types, at->symbol, size);
}

static struct mt_source
from_constant(const struct search *search, uint64_t size)
{
	struct mt_source source = chosen;

	for (const struct position *at = search->call; at->inlined_at != NULL &&
	    source.inlined_calls < UINT8_MAX && was_given(search, at, size);
	    at = at->inlined_at)
		source.inlined_calls++;
	if (source.inlined_calls == made_at(search, NULL).inlined_calls &&
	    size != 0 &&
	    size ==
		types_fixed_parameter(
		    search->traced->unit->types, search->traced->function))
		source.parameter = FIXED_PARAMETER;
	return source;
}

/* Unoptimised code keeps each variable in an alloca. */
static struct mt_source
from_variable(struct search *search, LLVMValueRef alloca)
{
	struct mt_source source = chosen;

	for (LLVMUseRef use = LLVMGetFirstUse(alloca);
	    use != NULL && source.parameter == 0; use = LLVMGetNextUse(use)) {
		LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));

		if (store != NULL &&
		    LLVMIsAArgument(LLVMGetOperand(store, 0)) &&
		    is_size(LLVMGetOperand(store, 0)))
			source =
			    from_parameter(search, LLVMGetOperand(store, 0));
	}
	for (LLVMUseRef use = LLVMGetFirstUse(alloca);
	    use != NULL && source.parameter == 0; use = LLVMGetNextUse(use))
		if (LLVMIsAStoreInst(LLVMGetUser(use)))
			source = further(source,
			    find_source(
				search, LLVMGetOperand(LLVMGetUser(use), 0)));
	return source;
}

static struct mt_source
from_operands(
    struct search *search, LLVMValueRef instruction, int first, int end)
{
	struct mt_source source = chosen;

	for (int i = first; i < end && search->effort > 0; i++)
		source = further(source,
		    find_source(search, LLVMGetOperand(instruction, i)));
	return source;
}

static bool
is_division(LLVMValueRef value)
{
	return LLVMIsAInstruction(value) &&
	    (LLVMGetInstructionOpcode(value) == LLVMUDiv ||
		LLVMGetInstructionOpcode(value) == LLVMSDiv ||
		LLVMGetInstructionOpcode(value) == LLVMLShr);
}

/* Both factors must have been given, unless the product only rounds. */
static struct mt_source
from_product(struct search *search, LLVMValueRef product)
{
	LLVMValueRef a = LLVMGetOperand(product, 0);
	LLVMValueRef b = LLVMGetOperand(product, 1);

	if (is_division(a) && LLVMGetOperand(a, 1) == b)
		return find_source(search, LLVMGetOperand(a, 0));
	if (LLVMIsAConstant(a) || LLVMIsAConstant(b))
		return made_at(search,
		    position_of(search->traced->unit->positions, product));
	struct mt_source x = find_source(search, a), y = find_source(search, b);

	return is_further(x, y) ? y : x;
}

/* An allocator's table of methods may have one that rounds a size up. */
static bool
may_round(LLVMValueRef call)
{
	if (!ir_is_call(call) || LLVMGetNumArgOperands(call) == 0 ||
	    !is_size(LLVMGetOperand(call, 0)))
		return false;
	g_autofree char *name = g_ascii_strdown(ir_callee_name(call), -1);

	if (*name == '\0')
		return LLVMGetNumArgOperands(call) == 1;
	return name_is_among(
	    name, "*round* *align* *nallocx *good_size *pow2*");
}

static struct mt_source
from_instruction(struct search *search, LLVMValueRef value)
{
	const char *callee = ir_callee_name(value);

	switch (LLVMGetInstructionOpcode(value)) {
	case LLVMSub:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMTrunc:
	case LLVMFreeze:
	case LLVMExtractValue:
		return from_operands(search, value, 0, 1);
	case LLVMAdd:
	case LLVMAnd:
	case LLVMOr:
	case LLVMPHI:
		return from_operands(
		    search, value, 0, LLVMGetNumOperands(value));
	case LLVMSelect:
		return from_operands(search, value, 1, 3);
	case LLVMMul:
	case LLVMShl:
		return from_product(search, value);
	case LLVMLoad:
		if (LLVMIsAAllocaInst(LLVMGetOperand(value, 0)))
			return from_variable(search, LLVMGetOperand(value, 0));
		break;
	default:
		if (g_str_has_prefix(callee, "llvm.umul."))
			return from_product(search, value);
		if (g_str_has_prefix(callee, "llvm.umax.") ||
		    g_str_has_prefix(callee, "llvm.smax.") ||
		    g_str_has_prefix(callee, "llvm.uadd."))
			return from_operands(search, value, 0, 2);
		if (may_round(value))
			return from_operands(search, value, 0, 1);
	}
	return made_at(
	    search, position_of(search->traced->unit->positions, value));
}

static struct mt_source
find_source(struct search *search, LLVMValueRef value)
{
	if (search->effort-- <= 0)
		return chosen;
	if (LLVMIsAArgument(value))
		return is_size(value) ? from_parameter(search, value) : chosen;
	return LLVMIsAInstruction(value) ? from_instruction(search, value) :
					   chosen;
}

struct mt_source
source_of_number(const struct traced_function *traced, LLVMValueRef call,
    LLVMValueRef number)
{
	struct search search = {
	    traced, position_of(traced->unit->positions, call), EFFORT};

	if (!is_size(number))
		return chosen;
	return LLVMIsAConstantInt(number) ?
	    from_constant(&search, LLVMConstIntGetZExtValue(number)) :
	    find_source(&search, number);
}

void
sources_of_arguments(const struct traced_function *traced, LLVMValueRef call,
    struct plan_site *site)
{
	struct search search = {
	    traced, position_of(traced->unit->positions, call), EFFORT};
	uint64_t fixed = types_fixed_parameter(
	    traced->unit->types, LLVMGetCalledValue(call));
	unsigned found = 0;

	if (fixed != 0)
		site->sources[FIXED_PARAMETER - 1] =
		    from_constant(&search, fixed);
	for (unsigned i = 0;
	    i < LLVMGetNumArgOperands(call) && found < MT_SOURCES; i++)
		if (is_size(LLVMGetOperand(call, i)))
			site->sources[found++] = source_of_number(
			    traced, call, LLVMGetOperand(call, i));
}

/* A variable passes its value on to those who load it. */
static bool
is_returned(LLVMValueRef value, int *effort)
{
	bool is_variable = LLVMIsAAllocaInst(value) != NULL;

	for (LLVMUseRef use = LLVMGetFirstUse(value);
	    use != NULL && (*effort)-- > 0; use = LLVMGetNextUse(use)) {
		LLVMValueRef user = LLVMGetUser(use), next = NULL;

		if (is_variable)
			next = LLVMIsALoadInst(user);
		else if (LLVMIsAReturnInst(user))
			return true;
		else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
			next = user;
		else if (LLVMIsAStoreInst(user) &&
		    LLVMGetOperand(user, 0) == value)
			next = LLVMIsAAllocaInst(LLVMGetOperand(user, 1));
		if (next != NULL && is_returned(next, effort))
			return true;
	}
	return false;
}

static bool
is_number(LLVMValueRef value, uint64_t *number)
{
	if (!LLVMIsAConstantInt(value) || !is_size(value))
		return false;
	*number = LLVMConstIntGetZExtValue(value);
	return true;
}

/* Whether a size is, by construction, a whole number of units. */
static bool
is_multiple(LLVMValueRef size, uint64_t unit)
{
	uint64_t factor;

	/* `new T[n]` asks for all memory if the product overflows. */
	if (LLVMIsASelectInst(size))
		size = LLVMGetOperand(size, 2);
	if (LLVMIsAExtractValueInst(size))
		size = LLVMGetOperand(size, 0);
	if (!LLVMIsAInstruction(size))
		return false;
	if (LLVMGetInstructionOpcode(size) == LLVMShl)
		return is_number(LLVMGetOperand(size, 1), &factor) &&
		    factor < 64 && UINT64_C(1) << factor == unit;
	return (LLVMGetInstructionOpcode(size) == LLVMMul ||
		   g_str_has_prefix(ir_callee_name(size), "llvm.umul.")) &&
	    (is_number(LLVMGetOperand(size, 1), &factor) ||
		is_number(LLVMGetOperand(size, 0), &factor)) &&
	    factor == unit;
}

/* Whether the arguments are as those of malloc(n * unit) or calloc(n, unit). */
static bool
asks_for_array(LLVMValueRef call, uint64_t unit)
{
	unsigned numbers = 0;
	bool has_unit = false;
	uint64_t number;

	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
		LLVMValueRef argument = LLVMGetOperand(call, i);

		if (!is_size(argument))
			continue;
		if (is_multiple(argument, unit))
			return true;
		numbers++;
		has_unit |= is_number(argument, &number) && number == unit;
	}
	return numbers == 2 && has_unit;
}

void
describe_result(
    struct traced_function *traced, LLVMValueRef call, struct plan_site *site)
{
	int effort = 2 * EFFORT;

	if (LLVMTypeOf(call) != traced->ir->ptr)
		return;
	const struct type *type = type_of_result(traced->unit->types, call);

	if (is_returned(call, &effort))
		site->effects |= MT_RETURNED;
	if (type != NULL && asks_for_array(call, type->size))
		site->effects |= MT_ARRAY;
	site->result_type = plan_type(traced->plan, type) + 1;
}
