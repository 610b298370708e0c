/* LLVM-C cannot change the blocks that a phi lists, so each phi is rebuilt. */
#include <llvm-c/DebugInfo.h>

#include "plan.h"
#include "record/function/split_edges.h"

bool
edge_can_split(const struct edge *edge)
{
	LLVMValueRef terminator = block_terminator(edge->from);

	return !LLVMIsAIndirectBrInst(terminator) &&
	    !LLVMIsACallBrInst(terminator) && !ir_is_landing_pad(edge->to->ref);
}

/* `middles` maps predecessors to the blocks that now stand for them. */
static void
replace_phi(struct ir *ir, LLVMValueRef old, GHashTable *middles)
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
		LLVMBasicBlockRef middle = g_hash_table_lookup(middles, from);

		if (middle == NULL)
			LLVMAddIncoming(phi, &value, &from, 1);
		else if (g_hash_table_add(listed, middle))
			LLVMAddIncoming(phi, &value, &middle, 1);
	}
	if (LLVMCanValueUseFastMathFlags(old))
		LLVMSetFastMathFlags(phi, LLVMGetFastMathFlags(old));
	if (ir_is_own(ir, old))
		ir_own(ir, phi);
	LLVMReplaceAllUsesWith(old, phi);
	LLVMInstructionEraseFromParent(old);
}

static struct block *
add_middle_block(struct cfg *cfg, struct ir *ir, struct edge *edge)
{
	LLVMBasicBlockRef ref =
	    LLVMInsertBasicBlockInContext(ir->context, edge->to->ref, "");
	struct block *middle = cfg_add_block(cfg, ref, edge->from->number);

	ir_before(ir, block_terminator(edge->from));
	LLVMPositionBuilderAtEnd(ir->builder, ref);
	ir_own(ir, LLVMBuildBr(ir->builder, edge->to->ref));
	block_add_exit(middle, edge->to);
	return middle;
}

static void
split_entries(struct cfg *cfg, struct ir *ir, struct block *block)
{
	g_autoptr(GHashTable) middles = NULL;

	FOR_EACH (struct edge, edge, block->entries) {
		if (!edge->needs_split)
			continue;
		if (middles == NULL)
			middles = g_hash_table_new(NULL, NULL);
		edge->to = add_middle_block(cfg, ir, edge);
		g_hash_table_insert(middles, edge->from->ref, edge->to->ref);
	}
	LLVMValueRef phi = LLVMGetFirstInstruction(block->ref);

	while (middles != NULL && LLVMIsAPHINode(phi)) {
		LLVMValueRef next = LLVMGetNextInstruction(phi);

		replace_phi(ir, phi, middles);
		phi = next;
	}
}

static void
retarget(struct block *block)
{
	g_autoptr(GHashTable) middles = NULL;
	LLVMValueRef terminator = block_terminator(block);

	FOR_EACH (struct edge, edge, block->exits) {
		if (!edge->needs_split)
			continue;
		if (middles == NULL)
			middles = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(middles,
		    LLVMGetSuccessor(block_terminator(edge->to), 0),
		    edge->to->ref);
		edge->needs_split = false;
	}
	for (unsigned i = 0;
	    middles != NULL && i < LLVMGetNumSuccessors(terminator); i++) {
		LLVMBasicBlockRef middle = g_hash_table_lookup(
		    middles, LLVMGetSuccessor(terminator, i));

		if (middle != NULL)
			LLVMSetSuccessor(terminator, i, middle);
	}
}

void
split_marked_edges(struct cfg *cfg, struct ir *ir)
{
	unsigned before = cfg->blocks->len;

	FOR_EACH (struct block, block, cfg->order)
		split_entries(cfg, ir, block);
	if (cfg->blocks->len == before)
		return;
	FOR_EACH (struct block, block, cfg->order)
		retarget(block);
	cfg_update(cfg);
}
