#include <llvm-c/DebugInfo.h>

#include "access/pc.h"
#include "record/emit/remember.h"
#include "record/standby/copy.h"

struct copier {
	struct traced_function *traced;
	struct ir *ir;
	GHashTable *copies;
};

static bool
is_in_body(const struct traced_function *traced, LLVMValueRef value)
{
	return LLVMIsAInstruction(value) &&
	    cfg_block(&traced->cfg, LLVMGetInstructionParent(value)) != NULL;
}

static void
share_operands(struct traced_function *traced, LLVMValueRef instruction)
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		if (is_in_body(traced, operand) &&
		    traced_use_of(traced, operand) != USED_BY_BOTH) {
			traced_set_use(traced, operand, USED_BY_BOTH);
			share_operands(traced, operand);
		}
	}
}

static LLVMValueRef
copy_of(const struct copier *copier, LLVMValueRef value)
{
	LLVMValueRef copy = g_hash_table_lookup(copier->copies, value);

	return copy != NULL ? copy : value;
}

/*
 * LLVM-C cannot read a location that is a list of values, so that variable is
 * shown as optimised out.
 */
static LLVMValueRef
copy_of_location(const struct copier *copier, LLVMValueRef location)
{
	struct ir *ir = copier->ir;
	LLVMValueRef value = LLVMGetPoison(ir->i64);

	if (LLVMIsAValueAsMetadata(location))
		LLVMGetMDNodeOperands(location, &value);
	else if (LLVMGetMetadataKind(LLVMValueAsMetadata(location)) !=
	    LLVMDIArgListMetadataKind)
		return location;
	return LLVMMetadataAsValue(
	    ir->context, LLVMValueAsMetadata(copy_of(copier, value)));
}

static bool
is_copied(const struct traced_function *traced, LLVMValueRef instruction)
{
	return traced_use_of(traced, instruction) == USED_BY_BOTH ||
	    g_str_has_prefix(ir_callee_name(instruction), "llvm.dbg.");
}

/* LLVM-C cannot change the blocks that a phi lists, so it starts empty. */
static LLVMValueRef
copy_instruction(struct ir *ir, LLVMValueRef instruction)
{
	if (LLVMIsAPHINode(instruction))
		return LLVMBuildPhi(ir->builder, LLVMTypeOf(instruction), "");
	LLVMValueRef copy = LLVMInstructionClone(instruction);

	LLVMInsertIntoBuilder(ir->builder, copy);
	pc_remove_labels(ir, copy);
	remember_mark_unlogged(ir, copy);
	return copy;
}

static void
copy_block(
    struct copier *copier, LLVMBasicBlockRef block, LLVMBasicBlockRef first)
{
	struct ir *ir = copier->ir;
	LLVMBasicBlockRef copy =
	    LLVMInsertBasicBlockInContext(ir->context, first, "");

	g_hash_table_insert(copier->copies, block, copy);
	LLVMPositionBuilderAtEnd(ir->builder, copy);
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
	FOR_INSTRUCTIONS (instruction, block)
		if (is_copied(copier->traced, instruction))
			g_hash_table_insert(copier->copies, instruction,
			    copy_instruction(ir, instruction));
}

static void
link_phi(const struct copier *copier, LLVMValueRef phi, LLVMValueRef copy)
{
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMValueRef value =
		    copy_of(copier, LLVMGetIncomingValue(phi, i));
		LLVMBasicBlockRef from = g_hash_table_lookup(
		    copier->copies, LLVMGetIncomingBlock(phi, i));

		if (from != NULL)
			LLVMAddIncoming(copy, &value, &from, 1);
	}
}

/* A block is its own value, so a terminator's targets are found like others. */
static void
link_operands(const struct copier *copier, LLVMValueRef copy)
{
	for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
		LLVMValueRef old = LLVMGetOperand(copy, i);
		LLVMValueRef new =
		    LLVMGetValueKind(old) == LLVMMetadataAsValueValueKind ?
		    copy_of_location(copier, old) :
		    copy_of(copier, old);

		if (new != old)
			LLVMSetOperand(copy, i, new);
	}
}

static void
link_block(const struct copier *copier, LLVMBasicBlockRef block)
{
	FOR_INSTRUCTIONS (instruction, block) {
		LLVMValueRef copy = copy_of(copier, instruction);

		if (copy == instruction)
			continue;
		if (LLVMIsAPHINode(copy))
			link_phi(copier, instruction, copy);
		else
			link_operands(copier, copy);
	}
}

GHashTable *
copy_body(struct traced_function *traced)
{
	struct copier copier = {
	    traced, traced->ir, g_hash_table_new(NULL, NULL)};
	const struct block *first = traced->cfg.order->pdata[0];

	FOR_EACH (struct block, block, traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			if (traced_use_of(traced, instruction) == USED_BY_BOTH)
				share_operands(traced, instruction);
	for (LLVMBasicBlockRef block = first->ref; block != NULL;
	    block = LLVMGetNextBasicBlock(block))
		if (block_is_reachable(cfg_block(&traced->cfg, block)))
			copy_block(&copier, block, first->ref);
	FOR_EACH (struct block, block, traced->cfg.order)
		link_block(&copier, block->ref);
	return copier.copies;
}
