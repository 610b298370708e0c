#include "hooks/values.h"

#include <string.h>

#include "hook_abi.h"
#include "hooks/data.h"

/* The variadic part of a call to the runtime. */
struct values {
	GString *types;
	GPtrArray *words;
};

static unsigned
count_arguments(LLVMValueRef subject)
{
	return LLVMIsAFunction(subject) ? LLVMCountParams(subject) :
					  LLVMGetNumArgOperands(subject);
}

static LLVMValueRef
argument_at(LLVMValueRef subject, unsigned index)
{
	return LLVMIsAFunction(subject) ? LLVMGetParam(subject, index) :
					  LLVMGetOperand(subject, index);
}

/* `position` is 0 for the result, and counts the arguments from 1. */
static bool
has_attribute(LLVMValueRef subject, unsigned position, const char *name)
{
	return (LLVMIsAFunction(subject) ? LLVMGetEnumAttributeAtIndex :
					   LLVMGetCallSiteEnumAttribute)(
		   subject, position, ir_attribute_kind(name)) != NULL;
}

static enum mtcc_type
type_of(const struct ir *ir, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	switch (LLVMGetTypeKind(type)) {
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(type) <= 64 ? MTCC_INTEGER :
							 MTCC_NO_VALUE;
	case LLVMFloatTypeKind:
	case LLVMDoubleTypeKind:
		return MTCC_REAL;
	default:
		return type == ir->ptr ? MTCC_POINTER : MTCC_NO_VALUE;
	}
}

static LLVMValueRef
build_word(struct ir *ir, LLVMValueRef value, bool is_unsigned)
{
	LLVMTypeRef real = LLVMDoubleTypeInContext(ir->context);

	switch (type_of(ir, value)) {
	case MTCC_INTEGER:
		return LLVMBuildIntCast2(ir->builder, value, ir->i64,
		    !is_unsigned && LLVMTypeOf(value) != ir->i1, "");
	case MTCC_REAL:
		if (LLVMTypeOf(value) != real)
			value = ir_own(
			    ir, LLVMBuildFPExt(ir->builder, value, real, ""));
		return LLVMBuildBitCast(ir->builder, value, ir->i64, "");
	case MTCC_POINTER:
		return LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
	default:
		return ir_i64(ir, 0);
	}
}

static void
add_value(
    struct ir *ir, struct values *values, LLVMValueRef value, bool is_unsigned)
{
	LLVMValueRef word = build_word(ir, value, is_unsigned);

	g_string_append_c(values->types, (char)('0' + type_of(ir, value)));
	g_ptr_array_add(values->words, word == value ? word : ir_own(ir, word));
}

/* Calls a variadic function of the runtime, and frees the values. */
static LLVMValueRef
build_call(struct hook_context *context, const char *name, LLVMTypeRef result,
    struct values *values, unsigned fixed_count)
{
	struct ir *ir = context->ir;
	g_autoptr(GString) types = values->types;
	g_autoptr(GPtrArray) words = values->words;
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
	LLVMTypeRef parameters[3];

	g_ptr_array_insert(
	    words, (int)fixed_count++, data_string(context, types->str));
	for (unsigned i = 0; i < fixed_count; i++)
		parameters[i] = LLVMTypeOf(words->pdata[i]);
	LLVMTypeRef type =
	    LLVMFunctionType(result, parameters, fixed_count, true);

	if (function == NULL) {
		function = LLVMAddFunction(ir->module, name, type);
		ir_add_attribute(ir, function, "nounwind");
		ir_add_attribute(ir, function, "nonlazybind");
	}
	return ir_own(ir,
	    LLVMBuildCall2(ir->builder, type, function,
		(LLVMValueRef *)words->pdata, words->len, ""));
}

/* Clang names the parts of a structure in registers "x.coerce0" and so on. */
static bool
is_later_part(LLVMValueRef argument)
{
	return LLVMIsAArgument(argument) &&
	    g_str_has_suffix(ir_name(argument), ".coerce1");
}

LLVMValueRef
values_build_enter(struct hook_context *context, LLVMValueRef pair,
    LLVMValueRef frame, LLVMValueRef subject)
{
	struct ir *ir = context->ir;
	struct values values = {g_string_new(NULL), g_ptr_array_new()};

	g_ptr_array_add(values.words, pair);
	g_ptr_array_add(values.words, frame);
	for (unsigned i = 0; i < count_arguments(subject); i++) {
		LLVMValueRef argument = argument_at(subject, i);

		if (is_later_part(argument) && values.types->len != 0)
			values.types->str[values.types->len - 1] =
			    '0' + MTCC_NO_VALUE;
		else if (!has_attribute(subject, i + 1, "sret"))
			add_value(ir, &values, argument,
			    has_attribute(subject, i + 1, "zeroext"));
	}
	return build_call(
	    context, "__mtcc_hook_enter_with", ir->i64, &values, 2);
}

void
values_build_leave(struct hook_context *context, LLVMValueRef token,
    LLVMValueRef subject, LLVMValueRef result)
{
	struct ir *ir = context->ir;
	struct values values = {g_string_new(NULL), g_ptr_array_new()};

	g_ptr_array_add(values.words, token);
	if (count_arguments(subject) != 0 && has_attribute(subject, 1, "sret"))
		result = argument_at(subject, 0);
	if (result != NULL)
		add_value(
		    ir, &values, result, has_attribute(subject, 0, "zeroext"));
	build_call(
	    context, "__mtcc_hook_leave_with", ir->void_type, &values, 1);
}
