#include "hooks/values.h"

#include "hook_abi.h"
#include "hooks/data.h"
#include "ir/arguments.h"

/* The variadic part of a call to the runtime. */
struct values {
	GString *types;
	GPtrArray *words;
};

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

/*
 * Calls a variadic function of the runtime, with the string of types after the
 * first `fixed_count` words. Frees the values.
 */
static LLVMValueRef
build_call(struct hook_context *context, const char *name, LLVMTypeRef result,
    struct values *values, unsigned fixed_count)
{
	g_autoptr(GString) types = values->types;
	g_autoptr(GPtrArray) words = values->words;

	g_ptr_array_insert(
	    words, (int)fixed_count, data_string(context, types->str));
	return ir_call_variadic(
	    context->ir, name, result, words, fixed_count + 1);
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
	for (unsigned n = 1; n <= argument_count(subject); n++) {
		LLVMValueRef argument = argument_at(subject, n);

		if (is_later_part(argument) && values.types->len != 0)
			values.types->str[values.types->len - 1] =
			    '0' + MTCC_NO_VALUE;
		else if (!argument_has_attribute(subject, n, "sret"))
			add_value(ir, &values, argument,
			    argument_has_attribute(subject, n, "zeroext"));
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
	if (argument_count(subject) != 0 &&
	    argument_has_attribute(subject, 1, "sret"))
		result = argument_at(subject, 1);
	if (result != NULL)
		add_value(ir, &values, result,
		    argument_has_attribute(subject, 0, "zeroext"));
	build_call(
	    context, "__mtcc_hook_leave_with", ir->void_type, &values, 1);
}
