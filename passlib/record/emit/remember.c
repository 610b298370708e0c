#include <llvm-c/Comdat.h>

#include "ir/function.h"
#include "libc_table.h"
#include "record/emit/recorder.h"
#include "record/emit/remember.h"
#include "record/probe/notes.h"
#include "record/probe/probe_alloc.h"

#define HELPER_MARK "mtcc-remembers"

/*
 * Builds a function that passes its arguments on, if the switch is set. In a
 * standby program it nearly always is.
 */
static LLVMValueRef
add_helper(const struct unit *unit, const char *name, LLVMValueRef *arguments,
    unsigned count)
{
	struct ir *ir = unit->ir;
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
	g_autofree LLVMValueRef *parameters = g_new(LLVMValueRef, count);

	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	LLVMValueRef helper = ir_add_helper(ir, ir->void_type, types, count);

	function_mark(ir, helper, HELPER_MARK);
	function_begin_body(ir, helper);
	LLVMBasicBlockRef wanted =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");
	LLVMBasicBlockRef done =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");

	if (unit->options->stands_by)
		ir_branch_rarely(
		    ir, SWITCH_IS(ir, remembers_blocks, false), done, wanted);
	else
		ir_branch_rarely(
		    ir, SWITCH_IS(ir, remembers_blocks, true), wanted, done);
	LLVMPositionBuilderAtEnd(ir->builder, wanted);
	LLVMGetParams(helper, parameters);
	ir_call_runtime(ir, name, ir->void_type, parameters, count);
	LLVMBuildBr(ir->builder, done);
	LLVMPositionBuilderAtEnd(ir->builder, done);
	LLVMBuildRetVoid(ir->builder);
	return helper;
}

static void
call_if_wanted(struct traced_function *traced, LLVMValueRef before,
    const char *name, LLVMValueRef *arguments, unsigned count)
{
	struct ir *ir = traced->ir;
	LLVMValueRef helper = g_hash_table_lookup(traced->unit->helpers, name);

	if (helper == NULL) {
		helper = add_helper(traced->unit, name, arguments, count);
		g_hash_table_insert(
		    traced->unit->helpers, (char *)name, helper);
	}
	ir_before(ir, before);
	traced_set_use(traced, ir_call(ir, helper, arguments), USED_BY_BOTH);
}

/* It shares the descriptor's section, so the linker keeps both or neither. */
static LLVMValueRef
add_block_site(
    struct traced_function *traced, LLVMValueRef descriptor, uint32_t index)
{
	struct ir *ir = traced->ir;
	const struct plan_site *site =
	    plan_row(traced->plan, PLAN_SITES, index);
	/* mttrace takes a block that a call has claimed to be from malloc(). */
	bool is_in_wrapper = site->sources[0].parameter != 0 &&
	    (site->kind != MT_ALLOC || site->family == MT_MALLOC);
	LLVMValueRef fields[] = {ir_i32(ir, 0),
	    ir_i32(ir, index | (is_in_wrapper ? ABI_SITE_IN_WRAPPER : 0)),
	    descriptor};
	LLVMValueRef global = ir_add_private(ir, "mtcc.site",
	    LLVMConstStructInContext(
		ir->context, fields, G_N_ELEMENTS(fields), false));

	LLVMSetSection(global, LLVMGetSection(descriptor));
	LLVMSetComdat(global, LLVMGetComdat(descriptor));
	return global;
}

static void
remember_event(struct traced_function *traced, LLVMValueRef descriptor,
    LLVMValueRef before, const struct action *event)
{
	static const char remember[] = "__mtcc_remember";
	static const char forget[] = "__mtcc_forget";
	struct ir *ir = traced->ir;
	const struct plan_site *site =
	    plan_row(traced->plan, PLAN_SITES, event->site);
	LLVMValueRef is_logged = ir_i64(ir, true);

	if (site->kind != MT_ALLOC && site->kind != MT_FREE)
		return;
	ir_before(ir, before);
	LLVMValueRef address = ir_to_i64(ir, event->uses[0].value);

	if (site->kind == MT_FREE)
		call_if_wanted(traced, before, forget,
		    (LLVMValueRef[]){address, is_logged}, 2);
	else
		call_if_wanted(traced, before, remember,
		    (LLVMValueRef[]){address,
			ir_to_i64(ir, event->uses[1].value),
			add_block_site(traced, descriptor, event->site),
			is_logged},
		    4);
}

/* Builds a function that claims a block, if it is the unclaimed one. */
static LLVMValueRef
add_claim_helper(struct ir *ir, const char *name)
{
	LLVMTypeRef types[] = {ir->ptr, ir->ptr};
	LLVMValueRef helper = ir_add_helper(ir, ir->void_type, types, 2);
	LLVMValueRef parameters[2];

	function_begin_body(ir, helper);
	LLVMBasicBlockRef rare =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");
	LLVMBasicBlockRef done =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");

	LLVMGetParams(helper, parameters);
	ir_branch_rarely(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntEQ, parameters[0],
		volatile_load(ir, ir->ptr, HEAP_FIELD(ir, unclaimed)), ""),
	    rare, done);
	LLVMPositionBuilderAtEnd(ir->builder, rare);
	ir_call_runtime(ir, name, ir->void_type, parameters, 2);
	LLVMBuildBr(ir->builder, done);
	LLVMPositionBuilderAtEnd(ir->builder, done);
	LLVMBuildRetVoid(ir->builder);
	return helper;
}

/* A wrapper of malloc() takes a size and returns a pointer. */
static bool
may_call_wrapper(const struct traced_function *traced, LLVMValueRef call,
    const struct note *note)
{
	const struct plan_site *site;
	bool takes_number = false;

	if (!LLVMIsACallInst(call) || note->call_site == 0 ||
	    note->is_tail_call || LLVMTypeOf(call) != traced->ir->ptr ||
	    allocation_is_probed(call) ||
	    libc_find(ir_callee_name(call)) != NULL)
		return false;
	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
		takes_number |=
		    LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) ==
		    LLVMIntegerTypeKind;
	site = plan_row(traced->plan, PLAN_SITES, note->call_site);
	return takes_number && (site->flags & SITE_INTERNAL) == 0;
}

static void
claim_result(struct traced_function *traced, LLVMValueRef descriptor,
    LLVMValueRef call, uint32_t site)
{
	static const char claim[] = "__mtcc_claim";
	struct ir *ir = traced->ir;
	LLVMValueRef helper = g_hash_table_lookup(traced->unit->helpers, claim);
	LLVMValueRef arguments[] = {
	    call, add_block_site(traced, descriptor, site)};

	if (helper == NULL) {
		helper = add_claim_helper(ir, claim);
		g_hash_table_insert(
		    traced->unit->helpers, (char *)claim, helper);
	}
	ir_before(ir, call);
	traced_set_use(traced,
	    SET_HEAP(ir, unclaimed, ir_i64(ir, ABI_NO_BLOCK)), USED_BY_BOTH);
	ir_before(ir, LLVMGetNextInstruction(call));
	traced_set_use(traced, ir_call(ir, helper, arguments), USED_BY_BOTH);
}

void
remember_blocks(struct traced_function *traced, LLVMValueRef descriptor)
{
	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (before, block->ref) {
			const struct note *note = note_find(traced, before);

			for (unsigned i = 0;
			    note != NULL && i < note->actions->len; i++) {
				const struct action *action = &g_array_index(
				    note->actions, struct action, i);

				if (action->kind == ACTION_EVENT)
					remember_event(
					    traced, descriptor, before, action);
			}
			if (note != NULL && traced->uses != NULL &&
			    (traced->kinds & MT_TRACE_ALLOC) &&
			    may_call_wrapper(traced, before, note))
				claim_result(traced, descriptor, before,
				    note->call_site);
		}
	}
}

void
remember_mark_unlogged(struct ir *ir, LLVMValueRef copy)
{
	LLVMValueRef callee = LLVMIsACallInst(copy) ?
	    LLVMIsAFunction(LLVMGetCalledValue(copy)) :
	    NULL;

	if (callee != NULL && function_has_mark(callee, HELPER_MARK))
		LLVMSetOperand(
		    copy, LLVMGetNumArgOperands(copy) - 1, ir_i64(ir, false));
}
