#include "record/standby/demote.h"

static LLVMValueRef
add_slot(struct traced_function *traced, LLVMValueRef value)
{
	struct ir *ir = traced->ir;

	LLVMPositionBuilderBefore(ir->builder,
	    LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(traced->function)));
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
	return LLVMBuildAlloca(ir->builder, LLVMTypeOf(value), "");
}

static bool
is_reachable(const struct traced_function *traced, LLVMBasicBlockRef ref)
{
	const struct block *block = cfg_block(&traced->cfg, ref);

	return block != NULL && block_is_reachable(block);
}

static LLVMValueRef
demote_phi(struct traced_function *traced, LLVMValueRef phi)
{
	struct ir *ir = traced->ir;
	LLVMValueRef slot = add_slot(traced, phi);
	enum instruction_use use = traced_use_of(traced, phi);

	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
		ir_before(ir,
		    LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i)));
		traced_set_use(traced,
		    LLVMBuildStore(
			ir->builder, LLVMGetIncomingValue(phi, i), slot),
		    use);
	}
	ir_before(ir, ir_block_start(LLVMGetInstructionParent(phi)));
	LLVMValueRef load =
	    LLVMBuildLoad2(ir->builder, LLVMTypeOf(phi), slot, "");

	traced_set_use(traced, load, use);
	traced_set_use(traced, phi, USED_FOR_LOG);
	LLVMReplaceAllUsesWith(phi, load);
	LLVMInstructionEraseFromParent(phi);
	return slot;
}

static void
demote_phis(
    struct traced_function *traced, struct block *head, GHashTable *slots)
{
	LLVMValueRef phi;

	while (LLVMIsAPHINode(phi = LLVMGetFirstInstruction(head->ref))) {
		bool is_cursor = traced_use_of(traced, phi) == USED_FOR_LOG;
		LLVMValueRef slot = demote_phi(traced, phi);

		if (is_cursor)
			g_hash_table_insert(slots, head, slot);
	}
}

/* Returns where a user needs its nth operand. */
static LLVMValueRef
place_of_use(LLVMValueRef user, unsigned n)
{
	return LLVMIsAPHINode(user) ?
	    LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, n)) :
	    user;
}

struct demotion {
	struct traced_function *traced;
	LLVMValueRef thread;
	uint32_t
	    last_rank; /* A value that is live at a head comes before it. */
	GHashTable *slots;
};

static bool
may_be_live_at_head(const struct demotion *demotion, LLVMValueRef value)
{
	const struct traced_function *traced = demotion->traced;
	const struct block *block =
	    cfg_block(&traced->cfg, LLVMGetInstructionParent(value));

	return block != NULL && block->rank < demotion->last_rank &&
	    (traced_use_of(traced, value) != USED_FOR_LOG ||
		value == demotion->thread);
}

static LLVMValueRef
slot_of(struct demotion *demotion, LLVMValueRef value)
{
	struct traced_function *traced = demotion->traced;
	LLVMValueRef slot = g_hash_table_lookup(demotion->slots, value);

	if (slot != NULL)
		return slot;
	slot = add_slot(traced, value);
	g_hash_table_insert(demotion->slots, value, slot);
	ir_after(traced->ir, value);
	traced_set_use(traced, LLVMBuildStore(traced->ir->builder, value, slot),
	    value == demotion->thread ? USED_FOR_LOG : USED_BY_BOTH);
	return slot;
}

/* A phi must take the same value each time that it lists a block. */
static void
set_operand(LLVMValueRef user, unsigned n, LLVMValueRef value)
{
	LLVMSetOperand(user, n, value);
	for (unsigned i = n + 1;
	    LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
		if (LLVMGetIncomingBlock(user, i) ==
		    LLVMGetIncomingBlock(user, n))
			LLVMSetOperand(user, i, value);
}

static void
load_operands(struct demotion *demotion, LLVMValueRef user)
{
	struct ir *ir = demotion->traced->ir;

	for (int n = 0; n < LLVMGetNumOperands(user); n++) {
		LLVMValueRef value =
		    LLVMIsAInstruction(LLVMGetOperand(user, n));
		LLVMValueRef place = place_of_use(user, n);
		LLVMBasicBlockRef block = LLVMGetInstructionParent(place);

		if (value == NULL || LLVMGetInstructionParent(value) == block ||
		    !is_reachable(demotion->traced, block) ||
		    !may_be_live_at_head(demotion, value))
			continue;
		LLVMValueRef slot = slot_of(demotion, value);

		ir_before(ir, place);
		set_operand(user, n,
		    LLVMBuildLoad2(ir->builder, LLVMTypeOf(value), slot, ""));
	}
}

GHashTable *
demote_for_heads(
    struct traced_function *traced, GPtrArray *heads, LLVMValueRef thread)
{
	struct demotion demotion = {
	    traced, thread, .slots = g_hash_table_new(NULL, NULL)};
	g_autoptr(GPtrArray) users = g_ptr_array_new();

	if (heads->len == 0)
		return demotion.slots;
	FOR_EACH (struct block, head, heads) {
		demote_phis(traced, head, demotion.slots);
		demotion.last_rank = MAX(demotion.last_rank, head->rank);
	}
	FOR_EACH (struct block, block, traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			g_ptr_array_add(users, instruction);
	FOR_EACH (struct LLVMOpaqueValue, user, users)
		load_operands(&demotion, user);
	return demotion.slots;
}
