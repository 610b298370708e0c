#include <string.h>

#include "record/emit/recorder.h"
#include "target/target.h"

#define THREAD_SYMBOL "__mtcc_thread"
#define SWITCHES_SYMBOL "__mtcc_switches"

/*
 * The number that the module flag "Code Model" has, which differs from that of
 * LLVMCodeModel.
 */
#define CODE_MODEL_LARGE 4

LLVMValueRef
thread_find(struct ir *ir)
{
	LLVMValueRef thread = LLVMGetNamedGlobal(ir->module, THREAD_SYMBOL);

	if (thread == NULL) {
		thread = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i8, sizeof(struct abi_thread)),
		    THREAD_SYMBOL);
		LLVMSetThreadLocalMode(thread, LLVMInitialExecTLSModel);
		LLVMSetAlignment(thread, _Alignof(struct abi_thread));
	}
	/* Code generation folds this into one load of the offset. */
	return LLVMBuildSub(ir->builder, LLVMConstPtrToInt(thread, ir->i64),
	    ir_to_i64(ir,
		ir_call(ir, ir_intrinsic(ir, "llvm.thread.pointer", ir->ptr),
		    NULL)),
	    "");
}

LLVMValueRef
thread_field(struct ir *ir, LLVMValueRef thread, size_t offset)
{
	return ir_offset(
	    ir, target_of(ir->module)->thread_local_at(ir, thread), offset);
}

LLVMValueRef
switch_is(struct ir *ir, size_t offset, bool is_on)
{
	LLVMValueRef switches = LLVMGetNamedGlobal(ir->module, SWITCHES_SYMBOL);

	if (switches == NULL)
		switches = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i8, sizeof(struct abi_switches)),
		    SWITCHES_SYMBOL);
	return LLVMBuildICmp(ir->builder, is_on ? LLVMIntNE : LLVMIntEQ,
	    volatile_load(ir, ir->i8, ir_offset(ir, switches, offset)),
	    LLVMConstNull(ir->i8), "");
}

LLVMValueRef
volatile_load(struct ir *ir, LLVMTypeRef type, LLVMValueRef pointer)
{
	LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, pointer, "");

	LLVMSetVolatile(load, true);
	return load;
}

void
volatile_store(struct ir *ir, LLVMValueRef value, LLVMValueRef pointer)
{
	LLVMValueRef store = LLVMBuildStore(ir->builder, value, pointer);

	LLVMSetVolatile(store, true);
	LLVMSetAlignment(store, 1);
}

LLVMValueRef
build_number(struct ir *ir, LLVMValueRef value, unsigned bytes)
{
	LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * bytes);

	if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
		value = ir_to_i64(ir, value);
	else if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
		value = ir_own(ir,
		    LLVMBuildBitCast(ir->builder, value,
			LLVMIntTypeInContext(ir->context,
			    LLVMSizeOfTypeInBits(
				ir->layout, LLVMTypeOf(value))),
			""));
	if (LLVMTypeOf(value) == type)
		return value;
	return ir_own(
	    ir, LLVMBuildIntCast2(ir->builder, value, type, false, ""));
}

void
store_number(
    struct ir *ir, LLVMValueRef value, unsigned bytes, LLVMValueRef place)
{
	if (LLVMTypeOf(value) != ir->ptr || bytes != sizeof(uint64_t))
		value = build_number(ir, value, bytes);
	volatile_store(ir, value, place);
}

static bool
has_large_code_model(const struct ir *ir)
{
	static const char key[] = "Code Model";
	LLVMMetadataRef flag = LLVMGetModuleFlag(ir->module, key, strlen(key));
	LLVMValueRef model;

	if (flag == NULL)
		return false;
	LLVMGetMDNodeOperands(LLVMMetadataAsValue(ir->context, flag), &model);
	return LLVMConstIntGetZExtValue(model) == CODE_MODEL_LARGE;
}

/*
 * The large model ignores `nonlazybind`, and lazy binding overwrites registers.
 * A pointer in writable data is filled in when the program is loaded.
 */
static LLVMValueRef
load_bound_address(struct ir *ir, LLVMValueRef function)
{
	g_autofree char *name = g_strconcat("mtcc.", ir_name(function), NULL);
	LLVMValueRef pointer = LLVMGetNamedGlobal(ir->module, name);

	if (pointer == NULL)
		pointer = ir_add_private(ir, name, function);
	return ir_own(ir, volatile_load(ir, ir->ptr, pointer));
}

LLVMValueRef
call_preserving(
    struct ir *ir, const char *name, LLVMValueRef *arguments, unsigned count)
{
	LLVMValueRef call =
	    ir_call_runtime(ir, name, ir->ptr, arguments, count);
	LLVMValueRef function = LLVMGetCalledValue(call);

	LLVMSetFunctionCallConv(function, LLVMPreserveAllCallConv);
	LLVMSetInstructionCallConv(call, LLVMPreserveAllCallConv);
	if (has_large_code_model(ir)) {
		LLVMValueRef address = load_bound_address(ir, function);

		LLVMSetOperand(call, count, address);
		LLVMInstructionRemoveFromParent(call);
		LLVMInsertIntoBuilder(ir->builder, call);
		ir_add_attribute(ir, call, "nounwind");
	}
	return call;
}
