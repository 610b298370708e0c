/* Puts blocks on edges. LLVM-C cannot change a phi's blocks, only make anew. */
#include <llvm-c/DebugInfo.h>

#include "flow.h"
#include "plan.h"

bool
edge_can_divert(const struct edge *edge)
{
	LLVMValueRef terminator = block_terminator(edge->from);

	return !LLVMIsAIndirectBrInst(terminator) &&
	    !LLVMIsACallBrInst(terminator) && !block_is_landing_pad(edge->to);
}

/* `detours` maps predecessors to the blocks that now stand for them. */
static void
replace_phi(struct ir *ir, LLVMValueRef old, GHashTable *detours)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	g_autofree char *name = g_strdup(ir_name(old));

	LLVMPositionBuilderBefore(ir->builder, old);
	LLVMSetCurrentDebugLocation2(
	    ir->builder, LLVMInstructionGetDebugLoc(old));
	LLVMSetValueName2(old, "", 0);
	LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(old), name);

	for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
		LLVMValueRef value = LLVMGetIncomingValue(old, i);
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(old, i);
		LLVMBasicBlockRef detour = g_hash_table_lookup(detours, from);

		if (detour == NULL)
			LLVMAddIncoming(phi, &value, &from, 1);
		else if (g_hash_table_add(listed, detour))
			LLVMAddIncoming(phi, &value, &detour, 1);
	}
	if (LLVMCanValueUseFastMathFlags(old))
		LLVMSetFastMathFlags(phi, LLVMGetFastMathFlags(old));
	if (ir_is_own(ir, old))
		ir_own(ir, phi);
	LLVMReplaceAllUsesWith(old, phi);
	LLVMInstructionEraseFromParent(old);
}

static struct block *
add_detour(struct flow *flow, struct ir *ir, struct edge *edge)
{
	LLVMBasicBlockRef ref =
	    LLVMInsertBasicBlockInContext(ir->context, edge->to->ref, "");
	struct block *detour = flow_add_block(flow, ref, edge->from->number);

	ir_before(ir, block_terminator(edge->from));
	LLVMPositionBuilderAtEnd(ir->builder, ref);
	ir_own(ir, LLVMBuildBr(ir->builder, edge->to->ref));
	block_add_exit(detour, edge->to);
	return detour;
}

static void
divert_entries(struct flow *flow, struct ir *ir, struct block *block)
{
	g_autoptr(GHashTable) detours = NULL;

	FOR_EACH (struct edge, edge, block->entries) {
		if (!edge->is_diverted)
			continue;
		if (detours == NULL)
			detours = g_hash_table_new(NULL, NULL);
		edge->to = add_detour(flow, ir, edge);
		g_hash_table_insert(detours, edge->from->ref, edge->to->ref);
	}
	LLVMValueRef phi = LLVMGetFirstInstruction(block->ref);

	while (detours != NULL && LLVMIsAPHINode(phi)) {
		LLVMValueRef next = LLVMGetNextInstruction(phi);

		replace_phi(ir, phi, detours);
		phi = next;
	}
}

static void
retarget(struct block *block)
{
	g_autoptr(GHashTable) detours = NULL;
	LLVMValueRef terminator = block_terminator(block);

	FOR_EACH (struct edge, edge, block->exits) {
		if (!edge->is_diverted)
			continue;
		if (detours == NULL)
			detours = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(detours,
		    LLVMGetSuccessor(block_terminator(edge->to), 0),
		    edge->to->ref);
		edge->is_diverted = false;
	}
	for (unsigned i = 0;
	    detours != NULL && i < LLVMGetNumSuccessors(terminator); i++) {
		LLVMBasicBlockRef detour = g_hash_table_lookup(
		    detours, LLVMGetSuccessor(terminator, i));

		if (detour != NULL)
			LLVMSetSuccessor(terminator, i, detour);
	}
}

void
flow_divert(struct flow *flow, struct ir *ir)
{
	unsigned before = flow->blocks->len;

	FOR_EACH (struct block, block, flow->order)
		divert_entries(flow, ir, block);
	if (flow->blocks->len == before)
		return;
	FOR_EACH (struct block, block, flow->order)
		retarget(block);
	flow_measure(flow);
}
