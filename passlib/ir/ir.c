#include <string.h>

#include <glib.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "ir/ir.h"

#define HELPER_NAME "mtcc.helper"

void
ir_init(struct ir *ir, LLVMModuleRef module)
{
	LLVMContextRef context = LLVMGetModuleContext(module);

	*ir = (struct ir){
	    .context = context,
	    .module = module,
	    .builder = LLVMCreateBuilderInContext(context),
	    .layout = LLVMGetModuleDataLayout(module),
	    .void_type = LLVMVoidTypeInContext(context),
	    .i1 = LLVMInt1TypeInContext(context),
	    .i8 = LLVMInt8TypeInContext(context),
	    .i16 = LLVMInt16TypeInContext(context),
	    .i32 = LLVMInt32TypeInContext(context),
	    .i64 = LLVMInt64TypeInContext(context),
	    .ptr = LLVMPointerTypeInContext(context, 0),
	};
	ir->own_kind = ir_metadata_kind(ir, "mtcc");
}

void
ir_dispose(struct ir *ir)
{
	LLVMDisposeBuilder(ir->builder);
}

void
ir_warn(struct ir *ir, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	if (strstr(ir->warnings->str, line) == NULL)
		g_string_append_printf(ir->warnings, "%s\n", line);
}

/* A call in a function with debug information must have some location. */
static void
borrow_location(struct ir *ir, LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);

	if (location == NULL) {
		LLVMMetadataRef scope =
		    LLVMGetSubprogram(IR_FUNCTION_OF(instruction));

		if (scope != NULL)
			location = LLVMDIBuilderCreateDebugLocation(
			    ir->context, 0, 0, scope, NULL);
	}
	LLVMSetCurrentDebugLocation2(ir->builder, location);
}

void
ir_before(struct ir *ir, LLVMValueRef instruction)
{
	LLVMPositionBuilderBefore(ir->builder, instruction);
	borrow_location(ir, instruction);
}

void
ir_move_before(struct ir *ir, LLVMValueRef instruction, LLVMValueRef place)
{
	g_autofree char *name = g_strdup(ir_name(instruction));

	LLVMPositionBuilderBefore(ir->builder, place);
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
	LLVMInstructionRemoveFromParent(instruction);
	LLVMInsertIntoBuilderWithName(ir->builder, instruction, name);
}

void
ir_after(struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef next;

	if (LLVMIsAInvokeInst(instruction) || LLVMIsACallBrInst(instruction))
		next = ir_block_start(LLVMGetSuccessor(instruction, 0));
	else if (LLVMIsAPHINode(instruction))
		next = ir_block_start(LLVMGetInstructionParent(instruction));
	else
		next = LLVMGetNextInstruction(instruction);
	LLVMPositionBuilderBefore(ir->builder, next);
	borrow_location(ir, instruction);
}

LLVMValueRef
ir_block_start(LLVMBasicBlockRef block)
{
	LLVMValueRef first = LLVMGetFirstInstruction(block);

	while (LLVMIsAPHINode(first) || LLVMIsALandingPadInst(first))
		first = LLVMGetNextInstruction(first);
	return first;
}

bool
ir_is_landing_pad(LLVMBasicBlockRef block)
{
	return LLVMIsALandingPadInst(
	    LLVMGetPreviousInstruction(ir_block_start(block)));
}

unsigned
ir_metadata_kind(const struct ir *ir, const char *name)
{
	return LLVMGetMDKindIDInContext(ir->context, name, strlen(name));
}

void
ir_set_metadata(struct ir *ir, LLVMValueRef instruction, unsigned kind,
    LLVMMetadataRef *operands, size_t count)
{
	LLVMSetMetadata(instruction, kind,
	    LLVMMetadataAsValue(ir->context,
		LLVMMDNodeInContext2(ir->context, operands, count)));
}

LLVMValueRef
ir_own(struct ir *ir, LLVMValueRef value)
{
	if (!ir->is_last_stage && LLVMIsAInstruction(value))
		ir_set_metadata(ir, value, ir->own_kind, NULL, 0);
	return value;
}

bool
ir_is_own(const struct ir *ir, LLVMValueRef instruction)
{
	return LLVMGetMetadata(instruction, ir->own_kind) != NULL;
}

LLVMValueRef
ir_intrinsic(struct ir *ir, const char *name, LLVMTypeRef type)
{
	unsigned id = LLVMLookupIntrinsicID(name, strlen(name));

	return LLVMGetIntrinsicDeclaration(
	    ir->module, id, &type, LLVMIntrinsicIsOverloaded(id));
}

LLVMValueRef
ir_i32(const struct ir *ir, uint32_t number)
{
	return LLVMConstInt(ir->i32, number, false);
}

LLVMValueRef
ir_i64(const struct ir *ir, uint64_t number)
{
	return LLVMConstInt(ir->i64, number, false);
}

LLVMValueRef
ir_to_i64(struct ir *ir, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	if (type == ir->i64)
		return value;
	if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
		return ir_own(
		    ir, LLVMBuildPtrToInt(ir->builder, value, ir->i64, ""));
	return ir_own(
	    ir, LLVMBuildIntCast2(ir->builder, value, ir->i64, false, ""));
}

LLVMValueRef
ir_select(
    struct ir *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
	return ir_own(ir,
	    LLVMBuildSelect(ir->builder, ir_own(ir, condition), yes, no, ""));
}

LLVMValueRef
ir_arithmetic(struct ir *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
	return ir_own(ir,
	    LLVMBuildBinOp(
		ir->builder, opcode, ir_to_i64(ir, a), ir_to_i64(ir, b), ""));
}

LLVMValueRef
ir_equals(struct ir *ir, LLVMValueRef value, uint64_t number)
{
	return ir_own(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntEQ, ir_to_i64(ir, value),
		ir_i64(ir, number), ""));
}

LLVMValueRef
ir_zero_if(struct ir *ir, LLVMValueRef condition, LLVMValueRef value)
{
	return ir_select(
	    ir, condition, LLVMConstNull(LLVMTypeOf(value)), value);
}

LLVMValueRef
ir_shuffle(struct ir *ir, LLVMValueRef a, LLVMValueRef b, unsigned first,
    unsigned count)
{
	unsigned length = LLVMGetVectorSize(LLVMTypeOf(a));

	if (first == 0 && count == length)
		return a;
	g_autofree LLVMValueRef *lanes = g_new(LLVMValueRef, count);

	for (unsigned i = 0; i < count; i++)
		lanes[i] = first + i < 2 * length ? ir_i32(ir, first + i) :
						    LLVMGetPoison(ir->i32);
	return ir_own(ir,
	    LLVMBuildShuffleVector(
		ir->builder, a, b, LLVMConstVector(lanes, count), ""));
}

LLVMValueRef
ir_add_private(struct ir *ir, const char *name, LLVMValueRef value)
{
	LLVMValueRef global =
	    LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);

	LLVMSetInitializer(global, value);
	LLVMSetLinkage(global, LLVMPrivateLinkage);
	return global;
}

bool
ir_is_atomic(LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return LLVMGetOrdering(instruction) !=
		    LLVMAtomicOrderingNotAtomic;
	return LLVMIsAAtomicRMWInst(instruction) ||
	    LLVMIsAAtomicCmpXchgInst(instruction);
}

bool
ir_is_fixed_alloca(LLVMValueRef instruction)
{
	return LLVMIsAAllocaInst(instruction) &&
	    LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
	    LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(instruction)) ==
	    NULL;
}

LLVMValueRef
ir_offset(struct ir *ir, LLVMValueRef base, uint64_t bytes)
{
	LLVMValueRef index = ir_i64(ir, bytes);

	if (bytes == 0)
		return base;
	return ir_own(
	    ir, LLVMBuildGEP2(ir->builder, ir->i8, base, &index, 1, ""));
}

const char *
ir_name(LLVMValueRef value)
{
	size_t length;
	const char *name = LLVMGetValueName2(value, &length);

	return length == 0 ? "" : name;
}

bool
ir_is_call(LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

bool
ir_is_forced_tail_call(LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) &&
	    (LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail ||
		g_str_has_prefix(ir_callee_name(instruction),
		    "llvm.experimental.deoptimize."));
}

const char *
ir_callee_name(LLVMValueRef instruction)
{
	if (!ir_is_call(instruction))
		return "";
	LLVMValueRef callee = LLVMGetCalledValue(instruction);

	return LLVMIsAGlobalValue(callee) ? ir_name(callee) : "";
}

unsigned
ir_attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool
ir_has_attribute(LLVMValueRef value, const char *name)
{
	unsigned kind = ir_attribute_kind(name);

	if (!LLVMIsAFunction(value)) {
		if (LLVMGetCallSiteEnumAttribute(
			value, LLVMAttributeFunctionIndex, kind) != NULL)
			return true;
		value = LLVMGetCalledValue(value);
	}
	return LLVMIsAFunction(value) &&
	    LLVMGetEnumAttributeAtIndex(
		value, LLVMAttributeFunctionIndex, kind) != NULL;
}

void
ir_add_attribute(struct ir *ir, LLVMValueRef value, const char *name)
{
	LLVMAttributeRef attribute =
	    LLVMCreateEnumAttribute(ir->context, ir_attribute_kind(name), 0);

	if (LLVMIsAFunction(value))
		LLVMAddAttributeAtIndex(
		    value, LLVMAttributeFunctionIndex, attribute);
	else
		LLVMAddCallSiteAttribute(
		    value, LLVMAttributeFunctionIndex, attribute);
}

void
ir_remove_attribute(LLVMValueRef value, const char *name)
{
	if (LLVMIsAFunction(value))
		LLVMRemoveEnumAttributeAtIndex(
		    value, LLVMAttributeFunctionIndex, ir_attribute_kind(name));
	else
		LLVMRemoveCallSiteEnumAttribute(
		    value, LLVMAttributeFunctionIndex, ir_attribute_kind(name));
}

static LLVMValueRef
declare_with_type(struct ir *ir, const char *name, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	if (function != NULL)
		return function;
	function = LLVMAddFunction(ir->module, name, type);
	ir_add_attribute(ir, function, "nounwind");
	/* Lazy binding would clobber registers, and use the program's stack. */
	ir_add_attribute(ir, function, "nonlazybind");
	return function;
}

LLVMValueRef
ir_declare(struct ir *ir, const char *name, LLVMTypeRef result,
    LLVMTypeRef *parameters, unsigned count)
{
	return declare_with_type(
	    ir, name, LLVMFunctionType(result, parameters, count, false));
}

LLVMValueRef
ir_call(struct ir *ir, LLVMValueRef function, LLVMValueRef *arguments)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	LLVMValueRef call = LLVMBuildCall2(ir->builder, type, function,
	    arguments, LLVMCountParamTypes(type), "");

	LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
	return ir_own(ir, call);
}

LLVMValueRef
ir_add_helper(
    struct ir *ir, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count)
{
	LLVMValueRef helper = LLVMAddFunction(ir->module, HELPER_NAME,
	    LLVMFunctionType(result, parameters, count, false));

	LLVMSetLinkage(helper, LLVMInternalLinkage);
	ir_add_attribute(ir, helper, "alwaysinline");
	ir_add_attribute(ir, helper, "nounwind");
	return helper;
}

void
ir_inline_helpers(struct ir *ir)
{
	bool any = false;

	FOR_FUNCTIONS (function, ir->module) {
		if (!g_str_has_prefix(ir_name(function), HELPER_NAME))
			continue;
		any = true;
		FOR_BLOCKS (block, function)
			FOR_INSTRUCTIONS (instruction, block)
				ir_own(ir, instruction);
	}
	if (any)
		ir_run_passes(ir, "always-inline");
}

void
ir_run_passes(struct ir *ir, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();

	/* Only a misspelt pipeline can fail. */
	LLVMConsumeError(LLVMRunPasses(ir->module, pipeline, NULL, options));
	LLVMDisposePassBuilderOptions(options);
}

void
ir_branch_rarely(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef rare,
    LLVMBasicBlockRef usual)
{
	static const char label[] = "branch_weights";
	LLVMMetadataRef weights[] = {
	    LLVMMDStringInContext2(ir->context, label, strlen(label)),
	    LLVMValueAsMetadata(ir_i32(ir, 1)),
	    LLVMValueAsMetadata(ir_i32(ir, 1 << 20)),
	};

	ir_set_metadata(ir,
	    LLVMBuildCondBr(ir->builder, condition, rare, usual),
	    ir_metadata_kind(ir, "prof"), weights, G_N_ELEMENTS(weights));
}

static LLVMTypeRef
type_of_call(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count,
    bool is_variadic)
{
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	return LLVMFunctionType(result, types, count, is_variadic);
}

LLVMValueRef
ir_call_runtime(struct ir *ir, const char *name, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count)
{
	LLVMTypeRef type = type_of_call(result, arguments, count, false);

	return ir_call(ir, declare_with_type(ir, name, type), arguments);
}

LLVMValueRef
ir_call_variadic(struct ir *ir, const char *name, LLVMTypeRef result,
    const GPtrArray *arguments, unsigned fixed_count)
{
	LLVMValueRef *values = (LLVMValueRef *)arguments->pdata;
	LLVMTypeRef type = type_of_call(result, values, fixed_count, true);

	return ir_own(ir,
	    LLVMBuildCall2(ir->builder, type, declare_with_type(ir, name, type),
		values, arguments->len, ""));
}
