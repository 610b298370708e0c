#include <llvm-c/Comdat.h>

#include "record/standby/labels.h"

/* Lists, once each, the blocks that the computed gotos lead to. */
static GPtrArray *
list_targets(GPtrArray *gotos)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *targets = g_ptr_array_new();

	FOR_EACH (struct LLVMOpaqueValue, jump, gotos)
		for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
			if (g_hash_table_add(seen, LLVMGetSuccessor(jump, i)))
				g_ptr_array_add(
				    targets, LLVMGetSuccessor(jump, i));
	return targets;
}

static void *
in_body(GHashTable *copies, void *original)
{
	return copies == NULL ? original :
				g_hash_table_lookup(copies, original);
}

/* Numbers start at 1, since no label is NULL. */
static void
look_up_labels(struct traced_function *traced, GPtrArray *gotos,
    GPtrArray *targets, GHashTable *copies)
{
	struct ir *ir = traced->ir;
	g_autoptr(GPtrArray) rows = g_ptr_array_new();

	g_ptr_array_add(rows, LLVMConstNull(ir->ptr));
	FOR_EACH (struct LLVMOpaqueBasicBlock, target, targets)
		g_ptr_array_add(rows,
		    LLVMBlockAddress(
			traced->function, in_body(copies, target)));
	LLVMValueRef table = ir_add_private(ir, "mtcc.labels",
	    LLVMConstArray2(ir->ptr, (LLVMValueRef *)rows->pdata, rows->len));

	LLVMSetGlobalConstant(table, true);
	LLVMSetComdat(table, LLVMGetComdat(traced->function));
	FOR_EACH (struct LLVMOpaqueValue, original, gotos) {
		LLVMValueRef jump = in_body(copies, original);

		ir_before(ir, jump);
		LLVMValueRef number = ir_to_i64(ir, LLVMGetOperand(jump, 0));

		LLVMSetOperand(jump, 0,
		    LLVMBuildLoad2(ir->builder, ir->ptr,
			LLVMBuildGEP2(
			    ir->builder, ir->ptr, table, &number, 1, ""),
			""));
	}
}

void
labels_separate(struct traced_function *traced, GHashTable *copies)
{
	struct ir *ir = traced->ir;
	g_autoptr(GPtrArray) gotos = g_ptr_array_new();

	FOR_EACH (struct block, block, traced->cfg.order)
		if (LLVMIsAIndirectBrInst(block_terminator(block)))
			g_ptr_array_add(gotos, block_terminator(block));
	if (gotos->len == 0)
		return;
	g_autoptr(GPtrArray) targets = list_targets(gotos);

	for (unsigned i = 0; i < targets->len; i++)
		LLVMReplaceAllUsesWith(
		    LLVMBlockAddress(traced->function, targets->pdata[i]),
		    LLVMConstIntToPtr(ir_i64(ir, i + 1), ir->ptr));
	look_up_labels(traced, gotos, targets, NULL);
	look_up_labels(traced, gotos, targets, copies);
}
