#include "record/function/loops.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

/* These bound the work for one value. */
#define STEPS_MAX 32
#define USES_MAX 64

static const struct block *
block_of(const struct traced_function *traced, LLVMValueRef instruction)
{
	return cfg_block(&traced->cfg, LLVMGetInstructionParent(instruction));
}

static LLVMValueRef
without_casts(LLVMValueRef value)
{
	while (LLVMIsACastInst(value))
		value = LLVMGetOperand(value, 0);
	return value;
}

/* Whether a local is only loaded, or stored to outside the block's loop. */
static bool
is_set_outside(const struct traced_function *traced, LLVMValueRef local,
    const struct block *block)
{
	unsigned count = 0;

	FOR_USES (use, local) {
		LLVMValueRef user = LLVMGetUser(use);

		if (++count > USES_MAX)
			return false;
		if (!LLVMIsALoadInst(user) &&
		    (!LLVMIsAStoreInst(user) ||
			LLVMGetOperand(user, 0) == local ||
			block_of(traced, user)->loop_depth >=
			    block->loop_depth))
			return false;
	}
	return true;
}

/* Whether a value is the same in every turn of the block's loop. */
static bool
is_invariant(const struct traced_function *traced, LLVMValueRef value,
    const struct block *block)
{
	value = without_casts(value);
	if (!LLVMIsAInstruction(value))
		return true;
	const struct block *home = block_of(traced, value);

	if (home->loop_depth < block->loop_depth ||
	    (block->is_loop_head && home->rank < block->rank))
		return true;
	return LLVMIsALoadInst(value) &&
	    LLVMIsAAllocaInst(LLVMGetOperand(value, 0)) &&
	    is_set_outside(traced, LLVMGetOperand(value, 0), block);
}

/* If a value is another plus something invariant, returns the other. */
static LLVMValueRef
before_step(const struct traced_function *traced, LLVMValueRef value,
    const struct block *block)
{
	value = without_casts(value);
	LLVMOpcode opcode =
	    LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;

	if (opcode != LLVMAdd && opcode != LLVMSub &&
	    opcode != LLVMGetElementPtr)
		return NULL;
	if (opcode == LLVMAdd &&
	    is_invariant(traced, LLVMGetOperand(value, 0), block))
		return without_casts(LLVMGetOperand(value, 1));
	for (int i = 1; i < LLVMGetNumOperands(value); i++)
		if (!is_invariant(traced, LLVMGetOperand(value, i), block))
			return NULL;
	return without_casts(LLVMGetOperand(value, 0));
}

bool
loop_store_is_step(const struct traced_function *traced, LLVMValueRef store)
{
	LLVMValueRef old = !LLVMIsAStoreInst(store) ?
	    NULL :
	    before_step(
		traced, LLVMGetOperand(store, 0), block_of(traced, store));

	return old != NULL && LLVMIsALoadInst(old) &&
	    LLVMGetOperand(old, 0) == LLVMGetOperand(store, 1);
}

/* Whether a phi is an induction variable, as far as one back edge shows. */
static bool
is_stepped(const struct traced_function *traced, LLVMValueRef phi,
    const struct edge *back)
{
	LLVMValueRef value = edge_incoming(back, phi);

	for (int i = 0; i < STEPS_MAX && value != NULL && value != phi; i++)
		value = before_step(traced, value, back->to);
	return value == phi;
}

/* The unroller adds ".1", ".2" and so on to the names in its copies. */
static bool
is_unrolled_copy(LLVMValueRef value)
{
	const char *dot = strrchr(ir_name(value), '.');

	return dot != NULL && dot[1] != '0' && g_ascii_isdigit(dot[1]) &&
	    !LLVMIsAPHINode(value);
}

/* LLVM names the phis of a variable `sum` "sum.0", "sum.addr.12" and so on. */
static void
append_variable_name(GString *names, LLVMValueRef phi)
{
	const char *name = ir_name(phi), *dot = strchr(name, '.');

	if (dot == NULL || dot == name ||
	    !(g_ascii_isdigit(dot[1]) || g_str_has_prefix(dot, ".addr.") ||
		g_str_has_prefix(dot, ".sroa.")))
		return;
	g_string_append_printf(names, "%s%.*s", names->len == 0 ? "" : ", ",
	    (int)(dot - name), name);
}

static void
describe_phis(struct traced_function *traced, const struct block *header,
    struct plan_loop *row)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (LLVMValueRef phi = LLVMGetFirstInstruction(header->ref);
	    LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
		bool is_induction = true;

		FOR_EACH (struct edge, edge, header->entries) {
			if (!edge->is_retreating || !is_induction)
				continue;
			is_induction = is_stepped(traced, phi, edge);
			row->is_widened |= is_induction &&
			    is_unrolled_copy(edge_incoming(edge, phi));
		}
		if (!is_induction && !ir_is_own(traced->ir, phi)) {
			row->register_count++;
			append_variable_name(names, phi);
		}
	}
	row->register_names = plan_string(traced->plan, names->str);
}

static bool
says_vectorised(LLVMValueRef property)
{
	static const char wanted[] = "llvm.loop.isvectorized";
	unsigned length = 0;
	const char *name = !LLVMIsAMDNode(property) ||
		LLVMGetNumOperands(property) == 0 ||
		LLVMGetOperand(property, 0) == NULL ?
	    NULL :
	    LLVMGetMDString(LLVMGetOperand(property, 0), &length);

	return length == strlen(wanted) && memcmp(name, wanted, length) == 0;
}

/* The first location in a back edge's metadata is the loop's keyword. */
static void
read_metadata(struct traced_function *traced, const struct edge *back,
    struct plan_loop *row)
{
	LLVMValueRef node = LLVMGetMetadata(block_terminator(back->from),
	    ir_metadata_kind(traced->ir, "llvm.loop"));

	for (int i = 1; node != NULL && i < LLVMGetNumOperands(node); i++) {
		LLVMValueRef operand = LLVMGetOperand(node, i);

		if (operand == NULL)
			continue;
		LLVMMetadataRef item = LLVMValueAsMetadata(operand);

		if (LLVMGetMetadataKind(item) != LLVMDILocationMetadataKind)
			row->is_widened |= says_vectorised(operand);
		else if (row->position == PLAN_NONE)
			row->position = plan_position(traced->plan,
			    position_of_location(
				traced->unit->positions, item));
	}
}

void
loops_write(struct traced_function *traced)
{
	if (plan_count(traced->plan, PLAN_EDGES) == 0)
		return;
	FOR_EACH (struct block, block, traced->cfg.order) {
		struct plan_loop row = {
		    .header = block->number, .position = PLAN_NONE};

		if (!block->is_loop_head)
			continue;
		FOR_EACH (struct edge, edge, block->entries)
			if (edge->is_retreating)
				read_metadata(traced, edge, &row);
		describe_phis(traced, block, &row);
		plan_add(traced->plan, PLAN_LOOPS, &row);
	}
}
