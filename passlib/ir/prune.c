/*
 * Even at -O0, code generation drops some dead code, and programs rely on that
 * to name variables that nothing defines. Tracing would keep those names alive.
 */
#include <glib.h>

#include "ir/prune.h"

static void
add_callers(GHashTable *callers, LLVMValueRef function)
{
	FOR_USES (use, function)
		if (ir_is_call(LLVMGetUser(use)))
			g_hash_table_add(
			    callers, IR_FUNCTION_OF(LLVMGetUser(use)));
}

/* Decides __builtin_constant_p() and __builtin_object_size(). */
static void
fold_constant_tests(struct ir *ir)
{
	g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);

	FOR_FUNCTIONS (function, ir->module)
		if (g_str_has_prefix(ir_name(function), "llvm.is.constant.") ||
		    g_str_has_prefix(ir_name(function), "llvm.objectsize."))
			add_callers(callers, function);
	if (g_hash_table_size(callers) == 0)
		return;
	/*
	 * LLVM's passes skip a function that has `optnone`, so it is removed
	 * while they run.
	 */
	FOR_FUNCTIONS (function, ir->module) {
		if (!ir_has_attribute(function, "optnone"))
			g_hash_table_remove(callers, function);
		else if (g_hash_table_contains(callers, function))
			ir_remove_attribute(function, "optnone");
	}
	ir_run_passes(ir, "function(lower-constant-intrinsics)");
	FOR_FUNCTIONS (function, ir->module)
		if (g_hash_table_contains(callers, function))
			ir_add_attribute(ir, function, "optnone");
}

static bool
is_in_external_variable(LLVMValueRef address)
{
	if (LLVMIsAGetElementPtrInst(address) || LLVMIsAConstantExpr(address))
		address = LLVMGetOperand(address, 0);
	return LLVMIsAGlobalVariable(address) && LLVMIsDeclaration(address);
}

static bool
is_unused_reference(LLVMValueRef instruction)
{
	if (LLVMGetFirstUse(instruction) != NULL)
		return false;
	if (LLVMIsAGetElementPtrInst(instruction))
		return is_in_external_variable(instruction);
	return LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) &&
	    !ir_is_atomic(instruction) &&
	    is_in_external_variable(LLVMGetOperand(instruction, 0));
}

/* Drops the loads that a statement such as "(void)variable;" leaves. */
static void
drop_unused_references(LLVMBasicBlockRef block)
{
	LLVMValueRef previous = LLVMGetLastInstruction(block), instruction;

	while ((instruction = previous) != NULL) {
		previous = LLVMGetPreviousInstruction(instruction);
		if (is_unused_reference(instruction))
			LLVMInstructionEraseFromParent(instruction);
	}
}

/*
 * An entry of a relative table is the 32-bit distance from the table. It leads
 * to another object, so it is added as a number: address arithmetic would say
 * that the result must stay within the table.
 */
static void
expand_relative_load(struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef table = LLVMGetOperand(call, 0);
	LLVMValueRef offset = LLVMGetOperand(call, 1);

	ir_before(ir, call);
	LLVMValueRef distance = LLVMBuildLoad2(ir->builder, ir->i32,
	    LLVMBuildGEP2(ir->builder, ir->i8, table, &offset, 1, ""), "");
	LLVMValueRef start = LLVMBuildPtrToInt(ir->builder, table, ir->i64, "");
	LLVMValueRef target = LLVMBuildAdd(ir->builder, start,
	    LLVMBuildSExt(ir->builder, distance, ir->i64, ""), "");

	LLVMReplaceAllUsesWith(
	    call, LLVMBuildIntToPtr(ir->builder, target, ir->ptr, ""));
	LLVMInstructionEraseFromParent(call);
}

static void
expand_relative_loads(struct ir *ir)
{
	FOR_FUNCTIONS (function, ir->module)
		while (
		    g_str_has_prefix(ir_name(function), "llvm.load.relative") &&
		    LLVMGetFirstUse(function) != NULL)
			expand_relative_load(
			    ir, LLVMGetUser(LLVMGetFirstUse(function)));
}

void
prune_module(struct ir *ir)
{
	expand_relative_loads(ir);
	fold_constant_tests(ir);
	FOR_FUNCTIONS (function, ir->module)
		FOR_BLOCKS (block, function)
			drop_unused_references(block);
}
