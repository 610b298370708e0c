#include <llvm-c/Comdat.h>

#include "ir/function.h"
#include "record/emit/recorder.h"
#include "record/emit/remember.h"
#include "record/probe/notes.h"

#define HELPER_MARK "mtcc-remembers"

/* Builds a function that passes its arguments on, if the switch is set. */
static LLVMValueRef
add_helper(
    struct ir *ir, const char *name, LLVMValueRef *arguments, unsigned count)
{
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);
	g_autofree LLVMValueRef *parameters = g_new(LLVMValueRef, count);

	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	LLVMValueRef helper = ir_add_helper(ir, ir->void_type, types, count);

	function_mark(ir, helper, HELPER_MARK);
	function_begin_body(ir, helper);
	LLVMBasicBlockRef rare =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");
	LLVMBasicBlockRef done =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");

	ir_branch_rarely(ir, SWITCH_IS(ir, remembers_blocks, true), rare, done);
	LLVMPositionBuilderAtEnd(ir->builder, rare);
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
		helper = add_helper(ir, name, arguments, count);
		g_hash_table_insert(
		    traced->unit->helpers, (char *)name, helper);
	}
	ir_before(ir, before);
	traced_set_use(traced, ir_call(ir, helper, arguments), USED_BY_BOTH);
}

/* It shares the descriptor's section, so the linker keeps both or neither. */
static LLVMValueRef
add_block_site(struct ir *ir, LLVMValueRef descriptor, uint32_t site)
{
	LLVMValueRef fields[] = {ir_i32(ir, 0), ir_i32(ir, site), descriptor};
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
			add_block_site(ir, descriptor, event->site), is_logged},
		    4);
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
