#include <llvm-c/DebugInfo.h>

#include "ir/debug_records.h"
#include "ir/function.h"
#include "ir/prologue.h"
#include "record/emit/emit.h"
#include "record/emit/recorder.h"
#include "record/function/split_edges.h"
#include "record/standby/copy.h"
#include "record/standby/demote.h"
#include "record/standby/heads.h"
#include "record/standby/labels.h"
#include "record/standby/standby.h"

#define CONSTRUCTORS "llvm.global_ctors"

/*
 * Matches a label in assembly that would be defined twice if the code were
 * copied.
 */
#define FIXED_LABEL "(^|[;\\s])[A-Za-z_.][\\w.]*:|[.](equiv|macro)\\s"

struct standby {
	struct emitter *emitter;
	struct traced_function *traced;
	struct ir *ir;
	GPtrArray *heads;   /* Of the loops at which it switches. */
	GHashTable *slots;  /* From demote_for_heads(). */
	GHashTable *copies; /* From copy_body(). */
};

static bool
defines_label(LLVMValueRef instruction)
{
	if (!ir_is_call(instruction) && !LLVMIsACallBrInst(instruction))
		return false;
	LLVMValueRef callee = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
	size_t length;

	return callee != NULL &&
	    g_regex_match_simple(FIXED_LABEL,
		LLVMGetInlineAsmAsmString(callee, &length), G_REGEX_RAW, 0);
}

static bool
can_copy(LLVMValueRef function)
{
	FOR_BLOCKS (block, function)
		FOR_INSTRUCTIONS (instruction, block)
			if (defines_label(instruction))
				return false;
	return true;
}

void
standby_note_program(struct traced_function *traced)
{
	if (!traced->unit->options->stands_by || !can_copy(traced->function))
		return;
	traced->uses = g_hash_table_new(NULL, NULL);
	FOR_BLOCKS (block, traced->function)
		FOR_INSTRUCTIONS (instruction, block)
			traced_set_use(traced, instruction, USED_BY_BOTH);
}

/* A probe's stores tell the runtime of allocations, which it always watches. */
void
standby_note_probes(struct traced_function *traced)
{
	if (traced->uses == NULL)
		return;
	FOR_BLOCKS (block, traced->function)
		FOR_INSTRUCTIONS (instruction, block)
			if (traced_use_of(traced, instruction) != USED_BY_BOTH)
				traced_set_use(traced, instruction,
				    LLVMIsAStoreInst(instruction) ||
					    !ir_is_own(
						traced->ir, instruction) ?
					USED_BY_BOTH :
					USED_FOR_EVENTS);
}

static LLVMBasicBlockRef
begin_block(struct standby *standby)
{
	struct ir *ir = standby->ir;
	LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(
	    ir->context, standby->traced->function, "");

	LLVMPositionBuilderAtEnd(ir->builder, block);
	return block;
}

static LLVMBasicBlockRef
block_in_body(
    const struct standby *standby, LLVMBasicBlockRef block, bool is_traced)
{
	return is_traced ? block : g_hash_table_lookup(standby->copies, block);
}

static void
redirect_back_edges(const struct standby *standby, const struct block *head,
    bool is_traced, LLVMBasicBlockRef gate)
{
	LLVMBasicBlockRef old = block_in_body(standby, head->ref, is_traced);

	FOR_EACH (struct edge, edge, head->entries) {
		if (!edge->is_retreating || !edge_can_split(edge))
			continue;
		LLVMValueRef jump = LLVMGetBasicBlockTerminator(
		    block_in_body(standby, edge->from->ref, is_traced));

		for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
			if (LLVMGetSuccessor(jump, i) == old)
				LLVMSetSuccessor(jump, i, gate);
		LLVMMoveBasicBlockAfter(gate, LLVMGetInstructionParent(jump));
	}
}

/* Builds the way from one body into the other one's loop. */
static LLVMBasicBlockRef
add_crossing(struct standby *standby, const struct block *head, bool is_traced)
{
	struct ir *ir = standby->ir;
	struct emitter emitter = *standby->emitter;
	LLVMValueRef cursor = g_hash_table_lookup(standby->slots, head);
	LLVMBasicBlockRef crossing = begin_block(standby);

	if (is_traced) {
		emit_departure(
		    &emitter, LLVMBuildLoad2(ir->builder, ir->ptr, cursor, ""));
	} else {
		LLVMBuildStore(ir->builder, emit_arrival(&emitter), cursor);
		LLVMBuildStore(ir->builder, emitter.thread,
		    g_hash_table_lookup(
			standby->slots, standby->emitter->thread));
	}
	LLVMBuildBr(ir->builder, block_in_body(standby, head->ref, !is_traced));
	return crossing;
}

static void
add_gate(struct standby *standby, const struct block *head, bool is_traced)
{
	struct ir *ir = standby->ir;

	ir_before(ir, block_terminator(head));
	LLVMBasicBlockRef crossing = add_crossing(standby, head, is_traced);
	LLVMBasicBlockRef gate = begin_block(standby);

	ir_branch_rarely(ir, SWITCH_IS(ir, runs_traced, !is_traced), crossing,
	    block_in_body(standby, head->ref, is_traced));
	redirect_back_edges(standby, head, is_traced, gate);
}

/* The entry of both bodies describes the arguments, and at -O0 saves them. */
static bool
is_in_prologue(LLVMValueRef function, LLVMValueRef instruction)
{
	if (g_str_has_prefix(ir_callee_name(instruction), "llvm.dbg."))
		return true;
	return ir_has_attribute(function, "optnone") &&
	    LLVMGetSubprogram(function) != NULL &&
	    LLVMInstructionGetDebugLoc(instruction) == NULL &&
	    !LLVMIsATerminatorInst(instruction);
}

static void
gather_prologue(struct ir *ir, LLVMValueRef function, LLVMValueRef place)
{
	LLVMBasicBlockRef body =
	    LLVMGetNextBasicBlock(LLVMGetEntryBasicBlock(function));

	while (is_in_prologue(function, LLVMGetFirstInstruction(body)))
		ir_move_before(ir, LLVMGetFirstInstruction(body), place);
}

/* Returns a terminator, to be replaced, in a new entry block. */
static LLVMValueRef
add_entry_block(struct ir *ir, LLVMValueRef function, LLVMValueRef start)
{
	LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);

	LLVMPositionBuilderAtEnd(
	    ir->builder, LLVMInsertBasicBlockInContext(ir->context, body, ""));
	LLVMValueRef end = LLVMBuildUnreachable(ir->builder);

	while (LLVMGetFirstInstruction(body) != start)
		ir_move_before(ir, LLVMGetFirstInstruction(body), end);
	gather_prologue(ir, function, end);
	return end;
}

/* The test has a line, so that a breakpoint on the function serves both. */
static void
choose_body(struct standby *standby, LLVMValueRef end)
{
	struct ir *ir = standby->ir;
	LLVMMetadataRef scope = LLVMGetSubprogram(standby->traced->function);
	const struct block *first = standby->traced->cfg.order->pdata[0];
	LLVMBasicBlockRef plain = block_in_body(standby, first->ref, false);

	LLVMPositionBuilderBefore(ir->builder, end);
	LLVMSetCurrentDebugLocation2(ir->builder,
	    scope == NULL ?
		NULL :
		LLVMDIBuilderCreateDebugLocation(ir->context,
		    LLVMDISubprogramGetLine(scope), 0, scope, NULL));
	ir_branch_rarely(
	    ir, SWITCH_IS(ir, runs_traced, true), first->ref, plain);
	LLVMInstructionEraseFromParent(end);
}

void
standby_add_plain_body(struct emitter *emitter)
{
	struct traced_function *traced = emitter->layout->traced;
	struct ir *ir = emitter->ir;
	struct standby standby = {
	    emitter, traced, ir, .heads = choose_heads(traced)};
	bool has_records = LLVMGetSubprogram(traced->function) != NULL &&
	    LLVMIsNewDbgInfoFormat(ir->module);

	prologue_restore(ir, traced->function);
	LLVMValueRef start = function_start(traced->function);

	if (has_records)
		debug_records_to_calls(traced->function);
	LLVMValueRef end = add_entry_block(ir, traced->function, start);

	standby.slots =
	    demote_for_heads(traced, standby.heads, emitter->thread);
	standby.copies = copy_body(traced);
	labels_separate(traced, standby.copies);
	choose_body(&standby, end);
	FOR_EACH (struct block, head, standby.heads) {
		add_gate(&standby, head, false);
		add_gate(&standby, head, true);
	}
	if (has_records)
		debug_calls_to_records(traced->function);
	traced->unit->has_demoted |= standby.heads->len > 0;
	g_ptr_array_unref(standby.heads);
	g_hash_table_destroy(standby.slots);
	g_hash_table_destroy(standby.copies);
}

static void
add_constructor(struct ir *ir, LLVMValueRef function)
{
	LLVMValueRef old = LLVMGetNamedGlobal(ir->module, CONSTRUCTORS);
	LLVMValueRef fields[] = {
	    ir_i32(ir, 0), function, LLVMConstNull(ir->ptr)};
	g_autoptr(GPtrArray) rows = g_ptr_array_new();

	g_ptr_array_add(rows,
	    LLVMConstStructInContext(
		ir->context, fields, G_N_ELEMENTS(fields), false));
	if (old != NULL) {
		LLVMValueRef list = LLVMGetInitializer(old);

		for (int i = 0; i < LLVMGetNumOperands(list); i++)
			g_ptr_array_add(rows, LLVMGetOperand(list, i));
		LLVMDeleteGlobal(old);
	}
	LLVMSetLinkage(ir_add_private(ir, CONSTRUCTORS,
			   LLVMConstArray2(LLVMTypeOf(rows->pdata[0]),
			       (LLVMValueRef *)rows->pdata, rows->len)),
	    LLVMAppendingLinkage);
}

void
standby_finish_unit(struct unit *unit)
{
	struct ir *ir = unit->ir;
	LLVMValueRef function = LLVMGetFirstFunction(ir->module), next;

	add_constructor(
	    ir, ir_declare(ir, "__mtcc_stand_by", ir->void_type, NULL, 0));
	if (unit->has_demoted)
		ir_run_passes(ir, "function(mem2reg)");
	/* Turning debug records into calls declared these. */
	for (; function != NULL; function = next) {
		next = LLVMGetNextFunction(function);
		if (g_str_has_prefix(ir_name(function), "llvm.dbg.") &&
		    LLVMGetFirstUse(function) == NULL)
			LLVMDeleteFunction(function);
	}
}
