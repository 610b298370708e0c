#include <string.h>

#include <llvm-c/Comdat.h>

#include "abi.h"
#include "record/emit/descriptor.h"

static LLVMValueRef
unit_fields(struct ir *ir, LLVMValueRef plan, size_t size)
{
	LLVMValueRef version = LLVMGetNamedGlobal(ir->module, ABI_VERSION_NAME);

	if (version == NULL)
		version = LLVMAddGlobal(ir->module, ir->i8, ABI_VERSION_NAME);
	LLVMValueRef fields[] = {
	    ir_i32(ir, 0), ir_i32(ir, size), plan, version};

	return LLVMConstStructInContext(
	    ir->context, fields, G_N_ELEMENTS(fields), false);
}

LLVMValueRef
unit_descriptor(struct unit *unit)
{
	struct ir *ir = unit->ir;

	if (unit->descriptor == NULL)
		unit->descriptor = ir_add_private(ir, "mtcc.unit",
		    unit_fields(ir, LLVMConstNull(ir->ptr), 0));
	return unit->descriptor;
}

void
descriptor_finish_unit(struct unit *unit, GBytes *plan)
{
	struct ir *ir = unit->ir;
	size_t size;
	const char *bytes = g_bytes_get_data(plan, &size);
	LLVMValueRef global = ir_add_private(ir, "mtcc.plan",
	    LLVMConstStringInContext(ir->context, bytes, size, true));

	LLVMSetGlobalConstant(global, true);
	LLVMSetInitializer(unit->descriptor,
	    unit_fields(ir, global, size | (size_t)unit->records_blocks << 31));
}

/*
 * Only its function refers to a descriptor. It has its own section in the
 * function's COMDAT, so the linker drops the two together.
 */
LLVMValueRef
descriptor_add(struct traced_function *traced, uint32_t counter_count)
{
	struct ir *ir = traced->ir;
	GPtrArray *globals = traced->globals;
	LLVMValueRef fields[] = {
	    ir_i32(ir, 0),
	    ir_i32(ir, UINT32_MAX),
	    ir_i32(ir,
		plan_count(traced->plan, PLAN_FUNCTIONS) |
		    (traced->kinds & MT_TRACE_TIME ? ABI_FUNCTION_IS_TIMED :
						     0)),
	    ir_i32(ir, counter_count),
	    ir_i32(ir, globals->len),
	    ir_i32(ir, traced->locals->len),
	    unit_descriptor(traced->unit),
	    LLVMConstArray2(
		ir->ptr, (LLVMValueRef *)globals->pdata, globals->len),
	    LLVMConstNull(LLVMArrayType2(ir->i32, traced->locals->len)),
	};
	LLVMValueRef descriptor = ir_add_private(ir, "mtcc.function",
	    LLVMConstStructInContext(
		ir->context, fields, G_N_ELEMENTS(fields), false));
	g_autofree char *section =
	    g_strconcat(".data.mtcc.", ir_name(traced->function), NULL);

	LLVMSetSection(descriptor,
	    g_strcanon(
		section, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_'));
	LLVMSetAlignment(descriptor, _Alignof(struct abi_function));
	LLVMSetComdat(descriptor, LLVMGetComdat(traced->function));
	return descriptor;
}

LLVMValueRef
descriptor_local_offsets(
    struct traced_function *traced, LLVMValueRef descriptor)
{
	return ir_offset(traced->ir, descriptor,
	    offsetof(struct abi_function, globals) +
		traced->globals->len * sizeof(void *));
}
