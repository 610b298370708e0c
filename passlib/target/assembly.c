#include "target/assembly.h"

#include <string.h>

static LLVMTypeRef
lane_type(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVectorTypeKind ?
	    LLVMGetElementType(type) :
	    type;
}

/* The same shape, with integers in place of pointers. */
static LLVMTypeRef
without_pointers(const struct ir *ir, LLVMTypeRef type)
{
	if (LLVMGetTypeKind(lane_type(type)) != LLVMPointerTypeKind)
		return type;
	return type == lane_type(type) ?
	    ir->i64 :
	    LLVMVectorType(ir->i64, LLVMGetVectorSize(type));
}

LLVMValueRef
assembly_cast(struct ir *ir, LLVMValueRef value, LLVMTypeRef to)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMTypeRef from = LLVMTypeOf(value), plain = without_pointers(ir, to);
	unsigned from_bits = LLVMSizeOfTypeInBits(ir->layout, from);
	unsigned to_bits = LLVMSizeOfTypeInBits(ir->layout, to);

	if (from == to)
		return value;
	if (without_pointers(ir, from) != from)
		value = LLVMBuildPtrToInt(
		    builder, value, without_pointers(ir, from), "");
	if (from_bits != to_bits)
		value = LLVMBuildIntCast2(builder,
		    LLVMBuildBitCast(builder, value,
			LLVMIntTypeInContext(ir->context, from_bits), ""),
		    LLVMIntTypeInContext(ir->context, to_bits), false, "");
	value = LLVMBuildBitCast(builder, value, plain, "");
	return plain == to ? value : LLVMBuildIntToPtr(builder, value, to, "");
}

LLVMValueRef
assembly_build(struct ir *ir, const char *label, const char *instruction,
    const char *operands, LLVMTypeRef result, LLVMValueRef *arguments,
    unsigned count, LLVMTypeRef accessed)
{
	g_autofree char *text = g_strconcat(label, instruction, NULL);
	g_autofree char *constraints =
	    g_strconcat(operands, ",~{memory}", NULL);
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
	LLVMValueRef call = LLVMBuildCall2(ir->builder, type,
	    LLVMGetInlineAsm(type, text, strlen(text), constraints,
		strlen(constraints), true, false, LLVMInlineAsmDialectATT,
		false),
	    arguments, count, "");

	LLVMAddCallSiteAttribute(call, 1,
	    LLVMCreateTypeAttribute(
		ir->context, ir_attribute_kind("elementtype"), accessed));
	ir_add_attribute(ir, call, "nounwind");
	/* These stop the optimiser and the back end from copying it. */
	ir_add_attribute(ir, call, "noduplicate");
	ir_add_attribute(ir, call, "convergent");
	return ir_own(ir, call);
}

bool
assembly_can_move(const struct ir *ir, LLVMValueRef address, LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(lane_type(type))) {
	case LLVMStructTypeKind:
	case LLVMArrayTypeKind:
	case LLVMScalableVectorTypeKind:
	case LLVMX86_AMXTypeKind:
	case LLVMTargetExtTypeKind:
		return false;
	case LLVMPointerTypeKind:
		return LLVMTypeOf(address) == ir->ptr &&
		    lane_type(type) == ir->ptr;
	default:
		return LLVMTypeOf(address) == ir->ptr;
	}
}
