#include "record/probe/probe_operands.h"
#include "access/foreign.h"
#include "ir/printer.h"
#include "record/function/calls.h"

#define OPERANDS_MAX 64

void
probe_select(const struct probe *probe)
{
	struct ir *ir = probe->ir;

	if (!(probe->kinds & MT_TRACE_SELECT) ||
	    !LLVMIsASelectInst(probe->instruction))
		return;
	LLVMValueRef condition = LLVMGetOperand(probe->instruction, 0);
	LLVMTypeRef type = LLVMTypeOf(condition);
	struct plan_site site =
	    traced_site(probe->traced, MT_SELECT, probe->instruction);

	if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
		ir_before(ir, probe->instruction);
		condition = ir_to_i64(ir,
		    ir_own(ir,
			LLVMBuildBitCast(ir->builder, condition,
			    LLVMIntTypeInContext(
				ir->context, LLVMGetVectorSize(type)),
			    "")));
	}
	note_event(probe->traced, probe->instruction, &site, condition, NULL);
}

/* Leaves out a phi's operands, which may be undefined, and a switch's cases. */
static GPtrArray *
list_operands(LLVMValueRef instruction)
{
	GPtrArray *operands = g_ptr_array_new();
	int count = LLVMGetNumOperands(instruction);

	if (ir_is_call(instruction) || LLVMIsACallBrInst(instruction))
		count = LLVMGetNumArgOperands(instruction);
	else if (LLVMIsAPHINode(instruction) ||
	    LLVMIsALandingPadInst(instruction))
		count = 0;
	else if (LLVMIsASwitchInst(instruction))
		count = 1;
	for (int i = 0; i < MIN(count, OPERANDS_MAX); i++)
		if (LLVMTypeIsSized(
			LLVMTypeOf(LLVMGetOperand(instruction, i))) &&
		    !foreign_is_error_slot(instruction, i))
			g_ptr_array_add(
			    operands, LLVMGetOperand(instruction, i));
	return operands;
}

/* Returns the type that is accessed through the nth operand, or else i64. */
static LLVMTypeRef
pointee_type(const struct probe *probe, unsigned n)
{
	LLVMValueRef instruction = probe->instruction;

	if (n == 0 && LLVMIsAAtomicCmpXchgInst(instruction))
		return LLVMTypeOf(LLVMGetOperand(instruction, 1));
	if (n == 1 && LLVMIsAStoreInst(instruction))
		return LLVMTypeOf(LLVMGetOperand(instruction, 0));
	return probe->ir->i64;
}

/*
 * An event and its fields must lie in one group. So a call's event is delayed
 * until its result is known, as is that of an instruction, such as a phi,
 * before which no code can go.
 */
void
probe_operands(const struct probe *probe)
{
	struct traced_function *traced = probe->traced;
	LLVMValueRef instruction = probe->instruction;

	if (!(probe->kinds & MT_TRACE_OPERANDS) || call_is_hint(instruction))
		return;
	bool has_result =
	    probe->next != NULL && LLVMTypeIsSized(LLVMTypeOf(instruction));
	bool waits = has_result &&
	    (call_may_log(instruction) || LLVMIsAPHINode(instruction) ||
		LLVMIsALandingPadInst(instruction) ||
		ir_is_fixed_alloca(instruction));
	LLVMValueRef before = waits ? probe->next : instruction;
	g_autoptr(GPtrArray) operands = list_operands(instruction);
	g_autofree char *text = printer_instruction_text(
	    instruction, operands, traced->value_numbers);
	struct plan_site row = traced_site(traced, MT_OP, instruction);

	row.name = plan_string(traced->plan, printer_opcode_of(instruction));
	row.text = plan_string(traced->plan, text);
	uint32_t site = note_event(traced, before, &row, NULL, NULL);

	for (unsigned i = 0; i < operands->len; i++) {
		note_field(
		    traced, before, site, ROLE_OPERAND, operands->pdata[i]);
		if (LLVMTypeOf(operands->pdata[i]) != probe->ir->ptr)
			continue;
		if (i == 0 &&
		    (LLVMIsALoadInst(instruction) ||
			LLVMIsAAtomicRMWInst(instruction)))
			note_field(traced, probe->next, site, ROLE_POINTEE,
			    instruction);
		else
			note_pointee(traced, before, site, operands->pdata[i],
			    pointee_type(probe, i));
	}
	if (has_result)
		note_field(traced, probe->next, site, ROLE_RESULT, instruction);
}
