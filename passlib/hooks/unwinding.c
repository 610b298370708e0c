/*
 * Shows the runtime the ways out of a function other than its returns, with no
 * change to any flow graph.
 *
 * A frame that holds hooked calls gets a personality routine of ours, which
 * sees each exception that leaves it. A landing pad ends the hooked calls that
 * were inlined beneath it, and setjmp() those that a jump passed over.
 */
#include <string.h>

#include "hooks/data.h"
#include "hooks/unwinding.h"
#include "ir/function.h"
#include "libc/libc_call.h"

#define ENTER "__mtcc_hook_enter"
#define ENTER_WITH "__mtcc_hook_enter_with"
#define MARK "__mtcc_hook_mark"
#define CAUGHT "__mtcc_hook_caught"

/* The place of `key` among the members of struct abi_pair. */
#define PAIR_KEY 3

/* The value of the attribute memory(inaccessiblemem: read). */
#define READS_ONLY_HIDDEN_MEMORY (1 << 2)

static bool
calls(LLVMValueRef instruction, const char *name)
{
	return strcmp(ir_callee_name(instruction), name) == 0;
}

static bool
calls_enter(LLVMValueRef instruction)
{
	return calls(instruction, ENTER) || calls(instruction, ENTER_WITH);
}

static LLVMValueRef
build_mark(struct hook_context *context)
{
	return ir_call_runtime(context->ir, MARK, context->ir->i64, NULL, 0);
}

/* The attributes let the optimiser delete the call if the landing pads go. */
static LLVMValueRef
build_entry_mark(struct hook_context *context, LLVMValueRef function)
{
	struct ir *ir = context->ir;
	LLVMValueRef start = function_start(function), mark;

	/*
	 * The mark goes after the function's own enter hooks. Those of a
	 * wrapped call may come next, and differ in having a key.
	 */
	while (calls_enter(start) ?
		LLVMIsNull(LLVMGetAggregateElement(
		    LLVMGetInitializer(LLVMGetOperand(start, 0)), PAIR_KEY)) :
		LLVMIsACastInst(start) && ir_is_own(ir, start))
		start = LLVMGetNextInstruction(start);
	ir_before(ir, start);
	mark = build_mark(context);
	ir_add_attribute(ir, mark, "willreturn");
	LLVMAddCallSiteAttribute(mark, LLVMAttributeFunctionIndex,
	    LLVMCreateEnumAttribute(ir->context, ir_attribute_kind("memory"),
		READS_ONLY_HIDDEN_MEMORY));
	return mark;
}

void
unwinding_watch_pads(struct hook_context *context, LLVMValueRef function)
{
	struct ir *ir = context->ir;
	LLVMValueRef arguments[] = {NULL, LLVMConstNull(ir->ptr)};

	/* A coroutine would keep its mark from one resumption to the next. */
	if ((LLVMGetNamedFunction(ir->module, ENTER) == NULL &&
		LLVMGetNamedFunction(ir->module, ENTER_WITH) == NULL) ||
	    ir_has_attribute(function, "presplitcoroutine") ||
	    !rules_have_hook(context->rules, HOOK_LEAVE))
		return;
	FOR_BLOCKS (block, function) {
		if (!ir_is_landing_pad(block))
			continue;
		if (arguments[0] == NULL)
			arguments[0] = build_entry_mark(context, function);
		ir_before(ir, ir_block_start(block));
		ir_call_runtime(
		    context->ir, CAUGHT, ir->void_type, arguments, 2);
	}
}

static LLVMValueRef
build_frame_address(struct hook_context *context)
{
	return ir_call_runtime(context->ir, "llvm.frameaddress.p0",
	    context->ir->ptr, &(LLVMValueRef){ir_i32(context->ir, 0)}, 1);
}

/* The wrapper passes on functions that only the program's link can supply. */
static LLVMValueRef
personality_around(struct hook_context *context, LLVMValueRef original)
{
	struct ir *ir = context->ir;
	g_autofree char *name =
	    g_strconcat("__mtcc_personality.", ir_name(original), NULL);
	LLVMValueRef routine = LLVMGetNamedFunction(ir->module, name);
	LLVMTypeRef parameters[] = {
	    ir->i32, ir->i32, ir->i64, ir->ptr, ir->ptr};
	LLVMValueRef arguments[] = {
	    [5] = original, [6] = data_weak_function(context, "_Unwind_GetGR")};

	if (routine != NULL)
		return routine;
	routine = LLVMAddFunction(ir->module, name,
	    LLVMFunctionType(
		ir->i32, parameters, G_N_ELEMENTS(parameters), false));
	data_share(context, routine);
	function_mark(ir, routine, MARK_OWN);
	LLVMGetParams(routine, arguments);
	function_begin_body(ir, routine);
	LLVMBuildRet(ir->builder,
	    ir_call_runtime(context->ir, "__mtcc_hook_unwind", ir->i32,
		arguments, G_N_ELEMENTS(arguments)));
	return routine;
}

static void
watch_unwinding(struct hook_context *context, LLVMValueRef function)
{
	LLVMValueRef original = LLVMConstNull(context->ir->ptr);

	FOR_BLOCKS (block, function)
		if (ir_is_landing_pad(block))
			original = LLVMGetPersonalityFn(function);
	LLVMSetPersonalityFn(function, personality_around(context, original));
	/* Link-time inlining would move its calls into an unwatched frame. */
	function_forbid_inlining(context->ir, function);
}

/* Access hooks need this too: a longjmp() out of one must reopen the gate. */
static void
watch_landing(struct hook_context *context, LLVMValueRef call)
{
	LLVMValueRef arguments[2];

	if (!LLVMIsACallInst(call))
		return;
	arguments[0] = build_mark(context);
	ir_after(context->ir, call);
	arguments[1] = build_frame_address(context);
	ir_call_runtime(context->ir, "__mtcc_hook_landed",
	    context->ir->void_type, arguments, 2);
}

static void
watch_library_call(struct hook_context *context, LLVMValueRef call)
{
	struct ir *ir = context->ir;
	unsigned effects = libc_effects_of(call);

	if (effects & LIBC_SETS_JUMP)
		watch_landing(context, call);
	if (!rules_have_hook(context->rules, HOOK_LEAVE) ||
	    !ir_has_attribute(call, "noreturn"))
		return;
	if (effects & (LIBC_EXITS | LIBC_EXITS_AT_ONCE))
		ir_call_runtime(context->ir, "__mtcc_hook_exit", ir->void_type,
		    &(LLVMValueRef){ir_i32(ir, !(effects & LIBC_EXITS))}, 1);
	else if ((effects & (LIBC_JUMPS | LIBC_GUESSED)) == LIBC_JUMPS &&
	    LLVMTypeOf(LLVMGetOperand(call, 0)) == ir->ptr)
		ir_call_runtime(context->ir, "__mtcc_hook_jump", ir->void_type,
		    &(LLVMValueRef){LLVMGetOperand(call, 0)}, 1);
}

static bool
opens_frame(LLVMValueRef call)
{
	return calls_enter(call) && !LLVMIsNull(LLVMGetOperand(call, 1));
}

/* The optimiser may have dropped the metadata, or merged two such calls. */
static void
restore_own_mark(struct ir *ir, LLVMValueRef call)
{
	ir_own(ir, call);
	ir_remove_attribute(call, "memory");
	if (LLVMGetTailCallKind(call) == LLVMTailCallKindTail)
		LLVMSetTailCall(call, false);
}

static void
remove_pad_call(LLVMValueRef caught, GPtrArray *marks)
{
	LLVMValueRef mark = LLVMGetOperand(caught, 0);

	LLVMInstructionEraseFromParent(caught);
	if (LLVMIsACallInst(mark) && LLVMGetFirstUse(mark) == NULL)
		g_ptr_array_add(marks, mark);
}

void
unwinding_finish(struct hook_context *context, LLVMValueRef function)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(
	    (GDestroyNotify)LLVMInstructionEraseFromParent);
	bool has_frames = false;

	FOR_BLOCKS (block, function) {
		FOR_INSTRUCTIONS (call, block) {
			if (ir_is_call(call))
				g_ptr_array_add(all, call);
			has_frames |= opens_frame(call);
		}
	}
	for (unsigned i = 0; i < all->len; i++) {
		LLVMValueRef call = all->pdata[i];

		ir_before(context->ir, call);
		if (g_str_has_prefix(ir_callee_name(call), "__mtcc_hook_"))
			restore_own_mark(context->ir, call);
		if (calls(call, CAUGHT) && !has_frames)
			remove_pad_call(call, unused);
		else if (calls(call, CAUGHT) || opens_frame(call))
			LLVMSetOperand(call, 1, build_frame_address(context));
		else
			watch_library_call(context, call);
	}
	if (has_frames)
		watch_unwinding(context, function);
}
