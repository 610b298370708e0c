#include <string.h>

#include <llvm-c/Comdat.h>

#include "abi.h"
#include "subject.h"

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
declare_preserving(
    struct ir *ir, const char *name, LLVMTypeRef *parameters, unsigned count)
{
	LLVMValueRef function =
	    ir_declare(ir, name, ir->ptr, parameters, count);

	LLVMSetFunctionCallConv(function, LLVMPreserveAllCallConv);
	return function;
}

static LLVMValueRef
add_private(struct ir *ir, const char *name, LLVMValueRef initialiser)
{
	LLVMValueRef global =
	    LLVMAddGlobal(ir->module, LLVMTypeOf(initialiser), name);

	LLVMSetInitializer(global, initialiser);
	LLVMSetLinkage(global, LLVMPrivateLinkage);
	return global;
}

static LLVMValueRef
unit_fields(struct ir *ir, LLVMValueRef plan, size_t size)
{
	LLVMValueRef fields[] = {ir_i32(ir, 0), ir_i32(ir, size), plan};

	return LLVMConstStructInContext(
	    ir->context, fields, G_N_ELEMENTS(fields), false);
}

static LLVMValueRef
unit_descriptor(struct unit *unit)
{
	struct ir *ir = unit->ir;

	if (unit->descriptor == NULL)
		unit->descriptor = add_private(ir, "mtcc.unit",
		    unit_fields(ir, LLVMConstNull(ir->ptr), 0));
	return unit->descriptor;
}

void
descriptor_finish_unit(struct unit *unit, GBytes *plan)
{
	struct ir *ir = unit->ir;
	size_t size;
	const char *bytes = g_bytes_get_data(plan, &size);
	LLVMValueRef global = add_private(ir, "mtcc.plan",
	    LLVMConstStringInContext(ir->context, bytes, size, true));

	LLVMSetGlobalConstant(global, true);
	LLVMSetInitializer(unit->descriptor, unit_fields(ir, global, size));
}

/*
 * Only its function refers to a descriptor. With a section of its own, in the
 * function's COMDAT, it is dropped with the function and keeps nothing alive.
 */
LLVMValueRef
descriptor_add(struct subject *subject, uint32_t counter_count)
{
	struct ir *ir = subject->ir;
	GPtrArray *globals = subject->globals;
	LLVMValueRef fields[] = {
	    ir_i32(ir, 0),
	    ir_i32(ir, UINT32_MAX),
	    ir_i32(ir, plan_count(subject->plan, PLAN_FUNCTIONS)),
	    ir_i32(ir, counter_count),
	    ir_i32(ir, globals->len),
	    ir_i32(ir, subject->locals->len),
	    unit_descriptor(subject->unit),
	    LLVMConstArray2(
		ir->ptr, (LLVMValueRef *)globals->pdata, globals->len),
	    LLVMConstNull(LLVMArrayType2(ir->i32, subject->locals->len)),
	};
	LLVMValueRef descriptor = add_private(ir, "mtcc.function",
	    LLVMConstStructInContext(
		ir->context, fields, G_N_ELEMENTS(fields), false));
	g_autofree char *section =
	    g_strconcat(".data.mtcc.", ir_name(subject->function), NULL);

	LLVMSetSection(descriptor,
	    g_strcanon(
		section, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_'));
	LLVMSetAlignment(descriptor, _Alignof(struct abi_function));
	LLVMSetComdat(descriptor, LLVMGetComdat(subject->function));
	return descriptor;
}

LLVMValueRef
descriptor_local_offsets(struct subject *subject, LLVMValueRef descriptor)
{
	return ir_offset(subject->ir, descriptor,
	    offsetof(struct abi_function, globals) +
		subject->globals->len * sizeof(void *));
}
