#include "record/emit/recorder.h"

#define THREAD_SYMBOL "__mtcc_thread"

/* Addresses in this space are offsets from %fs. */
#define THREAD_SPACE 257

static LLVMValueRef
thread_variable(struct ir *ir)
{
	LLVMValueRef thread = LLVMGetNamedGlobal(ir->module, THREAD_SYMBOL);

	if (thread == NULL) {
		thread = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i8, sizeof(struct abi_thread)),
		    THREAD_SYMBOL);
		LLVMSetThreadLocalMode(thread, LLVMInitialExecTLSModel);
		LLVMSetAlignment(thread, _Alignof(struct abi_thread));
	}
	return thread;
}

/* Code generation folds this into one load of the variable's offset. */
LLVMValueRef
thread_find(struct ir *ir)
{
	LLVMValueRef start =
	    ir_call(ir, ir_intrinsic(ir, "llvm.thread.pointer", ir->ptr), NULL);
	LLVMValueRef offset = LLVMBuildSub(ir->builder,
	    LLVMConstPtrToInt(thread_variable(ir), ir->i64),
	    ir_to_i64(ir, start), "");

	return LLVMBuildIntToPtr(ir->builder, offset,
	    LLVMPointerTypeInContext(ir->context, THREAD_SPACE), "");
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

LLVMValueRef
declare_preserving(
    struct ir *ir, const char *name, LLVMTypeRef *parameters, unsigned count)
{
	LLVMValueRef function =
	    ir_declare(ir, name, ir->ptr, parameters, count);

	LLVMSetFunctionCallConv(function, LLVMPreserveAllCallConv);
	return function;
}
