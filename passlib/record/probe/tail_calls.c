#include "record/probe/tail_calls.h"
#include "record/function/calls.h"
#include "record/function/split_edges.h"
#include "record/probe/probe_alloc.h"
#include "record/probe/probe_libc.h"
#include "record/probe/probe_regions.h"
#include "record/probe/probe_sync.h"

/* Code generation ignores these when it looks for a tail call. */
static LLVMValueRef
skip_hints(LLVMValueRef instruction)
{
	while (name_is_among(ir_callee_name(instruction),
	    "llvm.lifetime.end* llvm.dbg.* llvm.assume llvm.experimental.noalias.*"))
		instruction = LLVMGetNextInstruction(instruction);
	return instruction;
}

static bool
returns_only(LLVMValueRef value, LLVMValueRef call)
{
	return value == NULL || value == call || LLVMIsUndef(value);
}

static LLVMValueRef
returned_value(LLVMValueRef ret)
{
	return LLVMGetNumOperands(ret) == 0 ? NULL : LLVMGetOperand(ret, 0);
}

/* Whether a plain jump leads only to a return of the call's result. */
static bool
jumps_to_return(const struct block *block, LLVMValueRef call)
{
	const struct edge *edge = block->exits->pdata[0];
	LLVMValueRef ret = skip_hints(ir_block_start(edge->to->ref));

	if (!LLVMIsAReturnInst(ret))
		return false;
	LLVMValueRef value = returned_value(ret);

	if (value != NULL && LLVMIsAPHINode(value) &&
	    LLVMGetInstructionParent(value) == edge->to->ref)
		value = edge_incoming(edge, value);
	return returns_only(value, call);
}

/*
 * Whether the call must come back to this function, which has more to log after
 * it. A call of the C library can be made ordinary, because it cannot recurse
 * and so adds one frame at most.
 */
static bool
must_return_here(const struct traced_function *traced, LLVMValueRef call)
{
	unsigned kinds = unit_kinds_of(traced->unit, call);

	return call_returns_twice(call) || sync_ends_function(traced) ||
	    ((kinds & MT_TRACE_SYNC) && sync_is_probed(call)) ||
	    ((kinds & MT_TRACE_LIBC) && libc_is_probed(call)) ||
	    (kinds != MT_TRACE_COUNTS && region_is_probed(call)) ||
	    ((kinds & MT_TRACE_ALLOC) && allocation_is_probed(call)) ||
	    (call_is_to_libc(call) &&
		(call_synchronises(call) ||
		    ((kinds | traced->kinds) &
			(MT_TRACE_VALUE | MT_TRACE_TIME | MT_TRACE_OPERANDS))));
}

static bool
is_tail_call(const struct traced_function *traced, const struct block *block,
    LLVMValueRef call)
{
	if (ir_is_forced_tail_call(call))
		return true;
	if (!LLVMIsACallInst(call) || !LLVMIsTailCall(call))
		return false;
	LLVMValueRef next = skip_hints(LLVMGetNextInstruction(call));

	if (next != block_terminator(block) || LLVMIsAIntrinsicInst(call) ||
	    LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
	    must_return_here(traced, call))
		return false;
	if (LLVMIsAReturnInst(next))
		return returns_only(returned_value(next), call);
	return LLVMIsABranchInst(next) && !LLVMIsConditional(next) &&
	    jumps_to_return(block, call);
}

/* The block on the old edge is left unreachable, so that no phi changes. */
static void
return_in_place(
    struct traced_function *traced, struct block *block, LLVMValueRef call)
{
	struct ir *ir = traced->ir;
	LLVMValueRef jump = block_terminator(block);
	LLVMTypeRef type =
	    LLVMGetReturnType(LLVMGlobalGetValueType(traced->function));

	note_at(traced, call)->tail_jump =
	    ((struct edge *)block->exits->pdata[0])->site;
	ir_before(ir, jump);
	if (type == ir->void_type)
		LLVMBuildRetVoid(ir->builder);
	else
		LLVMBuildRet(ir->builder,
		    LLVMTypeOf(call) == type ? call : LLVMGetUndef(type));
	LLVMInstructionEraseFromParent(jump);
	g_ptr_array_set_size(block->exits, 0);
}

void
tail_calls_prepare(struct traced_function *traced)
{
	g_autoptr(GPtrArray) jumping = g_ptr_array_new();

	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (call, block->ref) {
			if (!is_tail_call(traced, block, call))
				continue;
			note_at(traced, call)->is_tail_call = true;
			if (block->exits->len > 0) {
				((struct edge *)block->exits->pdata[0])
				    ->needs_split = true;
				g_ptr_array_add(jumping, call);
			}
		}
	}
	if (jumping->len == 0)
		return;
	split_marked_edges(&traced->cfg, traced->ir);
	FOR_EACH (struct LLVMOpaqueValue, call, jumping)
		return_in_place(traced,
		    cfg_block(&traced->cfg, LLVMGetInstructionParent(call)),
		    call);
	cfg_update(&traced->cfg);
}
