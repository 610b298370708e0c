#include <inttypes.h>
#include <string.h>

#include "hook_abi.h"
#include "hooks/data.h"
#include "hooks/enter_leave.h"
#include "hooks/values.h"
#include "ir/function.h"

/* The key uses the demangled name, which a constructor's aliases share. */
static uint64_t
key_of(const struct rule *rule, const struct position *callee)
{
	const char *enter = rule->hooks[HOOK_ENTER];
	const char *leave = rule->hooks[HOOK_LEAVE];
	g_autofree char *text = g_strjoin(" ", enter != NULL ? enter : "",
	    leave != NULL ? leave : "", callee->function, NULL);
	g_autofree char *sum =
	    g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

	sum[2 * sizeof(uint64_t)] = '\0';
	return g_ascii_strtoull(sum, NULL, 16);
}

/* A call that one rule has entered, and must leave. */
struct open_call {
	const struct rule *rule;
	LLVMValueRef token;
};

/*
 * `subject` is the hooked function, or the wrapped call. The site is passed in
 * place of the frame's address until unwinding_finish(), after inlining.
 */
static LLVMValueRef
build_enter(struct hook_context *context, const struct rule *rule,
    LLVMValueRef subject, LLVMValueRef site, uint64_t key)
{
	struct ir *ir = context->ir;
	LLVMValueRef fields[] = {site,
	    data_hook(context, rule->hooks[HOOK_ENTER]),
	    data_hook(context, rule->hooks[HOOK_LEAVE]), ir_i64(ir, key)};
	LLVMValueRef pair =
	    data_variable(context, fields, G_N_ELEMENTS(fields));
	LLVMValueRef frame =
	    rule->hooks[HOOK_LEAVE] != NULL ? site : LLVMConstNull(ir->ptr);

	if (rule->passes_values)
		return values_build_enter(context, pair, frame, subject);
	return ir_call_runtime(
	    ir, "__mtcc_hook_enter", ir->i64, (LLVMValueRef[]){pair, frame}, 2);
}

/* Returns an array of struct open_call, in the order of leaving. */
static GArray *
build_enters(struct hook_context *context, const GPtrArray *rules,
    LLVMValueRef subject, LLVMValueRef site, const struct position *wrapped)
{
	GArray *calls = g_array_new(false, false, sizeof(struct open_call));

	FOR_EACH (const struct rule, rule, rules) {
		struct open_call call = {rule,
		    build_enter(context, rule, subject, site,
			wrapped != NULL ? key_of(rule, wrapped) : KEY_APPLIES)};

		if (rule->hooks[HOOK_LEAVE] != NULL)
			g_array_prepend_val(calls, call);
	}
	return calls;
}

/* `result` is NULL if there is none, or none yet. */
static void
build_leaves(struct hook_context *context, const GArray *calls,
    LLVMValueRef subject, LLVMValueRef result)
{
	for (unsigned i = 0; i < calls->len; i++) {
		struct open_call *call =
		    &g_array_index(calls, struct open_call, i);

		if (call->rule->passes_values)
			values_build_leave(
			    context, call->token, subject, result);
		else
			ir_call_runtime(context->ir, "__mtcc_hook_leave",
			    context->ir->void_type, &call->token, 1);
	}
}

static void
leave_at_return(struct hook_context *context, const GArray *calls,
    LLVMValueRef function, LLVMValueRef end)
{
	LLVMValueRef last = LLVMGetPreviousInstruction(end);
	bool is_tail_call = last != NULL && ir_is_forced_tail_call(last);

	ir_before(context->ir, is_tail_call ? last : end);
	build_leaves(context, calls, function,
	    is_tail_call || LLVMGetNumOperands(end) == 0 ?
		NULL :
		LLVMGetOperand(end, 0));
}

/* Every unit has a copy of an inline function, and they must share one site. */
static LLVMValueRef
function_site(struct hook_context *context, LLVMValueRef function,
    const struct position *at)
{
	LLVMValueRef site =
	    data_site(context, (struct site){.position = at}, NULL);
	LLVMLinkage linkage = LLVMGetLinkage(function);

	if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
	    linkage != LLVMWeakAnyLinkage) {
		g_autofree char *name =
		    g_strconcat("__mtcc_site.", ir_name(function), NULL);

		LLVMSetValueName2(site, name, strlen(name));
		data_share(context, site);
	}
	return site;
}

static void
note_keys(struct hook_context *context, LLVMValueRef function,
    const GPtrArray *rules, const struct position *at)
{
	LLVMLinkage linkage = LLVMGetLinkage(function);

	if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage ||
	    linkage == LLVMAvailableExternallyLinkage)
		return;
	for (unsigned i = 0; i < rules->len; i++)
		g_string_append_printf(context->keys, ".quad 0x%" PRIx64 "\n",
		    key_of(rules->pdata[i], at));
}

/* Clang makes one for each co_await, and names it after the coroutine. */
static bool
is_await_wrapper(LLVMValueRef function)
{
	return strstr(ir_name(function), ".__await_suspend_wrapper") != NULL;
}

void
enter_leave_hook_body(struct hook_context *context, LLVMValueRef function)
{
	if (is_await_wrapper(function))
		return;
	const struct position *at =
	    position_of_function(context->positions, function);
	g_autoptr(GPtrArray) rules =
	    rules_hooks(context->rules, at, NULL, HOOK_ENTER);

	if (rules->len == 0)
		return;
	ir_before(context->ir, function_start(function));
	g_autoptr(GArray) calls = build_enters(context, rules, function,
	    function_site(context, function, at), NULL);

	FOR_BLOCKS (block, function)
		if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
			leave_at_return(context, calls, function,
			    LLVMGetBasicBlockTerminator(block));
	function_admit_side_effects(function);
	FOR_USES (use, function)
		if (ir_is_call(LLVMGetUser(use)))
			function_admit_side_effects(LLVMGetUser(use));
	note_keys(context, function, rules, at);
}

/* An inline copy of a library's function may or may not be what runs. */
static bool
has_body_here(LLVMValueRef function)
{
	return !LLVMIsDeclaration(function) &&
	    (LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage ||
		ir_has_attribute(function, "alwaysinline"));
}

static bool
can_wrap(const struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef callee =
	    ir_is_call(call) ? LLVMGetCalledValue(call) : NULL;

	return callee != NULL && LLVMIsAFunction(callee) &&
	    !has_body_here(callee) && LLVMGetIntrinsicID(callee) == 0 &&
	    !ir_is_forced_tail_call(call) && !ir_is_own(ir, call);
}

/* Other blocks may lead to an invoke's successor, and they pass a zero. */
static LLVMValueRef
value_after(struct ir *ir, LLVMValueRef invoke, LLVMValueRef passed)
{
	LLVMBasicBlockRef next = LLVMGetNormalDest(invoke);
	g_autoptr(GPtrArray) sources = block_predecessors(next);
	LLVMValueRef phi = block_add_phi(ir, next, LLVMTypeOf(passed));

	for (unsigned i = 0; i < sources->len; i++) {
		LLVMBasicBlockRef from = sources->pdata[i];
		LLVMValueRef value = from == LLVMGetInstructionParent(invoke) ?
		    passed :
		    LLVMConstNull(LLVMTypeOf(passed));

		LLVMAddIncoming(phi, &value, &from, 1);
	}
	return phi;
}

static void
wrap_call(
    struct hook_context *context, LLVMValueRef call, const struct position *at)
{
	struct ir *ir = context->ir;
	g_autoptr(GPtrArray) rules = rules_wrappers(context->rules, at);

	if (rules->len == 0)
		return;
	ir_before(ir, call);
	g_autoptr(GArray) calls = build_enters(context, rules, call,
	    data_site(context, (struct site){.position = at}, NULL), at);
	LLVMValueRef result = LLVMTypeOf(call) == ir->void_type ? NULL : call;

	for (unsigned i = 0; i < calls->len && LLVMIsAInvokeInst(call); i++) {
		struct open_call *open =
		    &g_array_index(calls, struct open_call, i);

		open->token = value_after(ir, call, open->token);
		if (open->rule->passes_values && result == call)
			result = value_after(ir, call, call);
	}
	ir_after(ir, call);
	build_leaves(context, calls, call, result);
	/* An inline copy would bring hooks of its own. */
	if (!LLVMIsDeclaration(LLVMGetCalledValue(call)))
		ir_add_attribute(ir, call, "noinline");
}

void
enter_leave_wrap_calls(struct hook_context *context, LLVMValueRef function)
{
	FOR_BLOCKS (block, function) {
		FOR_INSTRUCTIONS (call, block) {
			if (!can_wrap(context->ir, call))
				continue;
			struct position at =
			    *position_of(context->positions, call);
			const char *callee = ir_callee_name(call);

			/* Fortified wrappers have their callees' names. */
			if (strcmp(at.symbol, callee) == 0)
				continue;
			at.symbol = callee;
			at.function =
			    positions_demangle(context->positions, callee);
			wrap_call(context, call, &at);
		}
	}
}

void
enter_leave_write_note(struct hook_context *context)
{
	if (context->keys->len == 0)
		return;
	g_autofree char *text =
	    g_strdup_printf(".pushsection .note.mtcc, \"a\", @note\n"
			    ".balign 4\n.long %zu, 2f - 1f, %d\n.asciz \"%s\"\n"
			    ".balign 4\n1:\n%s2:\n.popsection\n",
		sizeof(HOOK_NOTE_NAME), HOOK_NOTE_TYPE, HOOK_NOTE_NAME,
		context->keys->str);

	LLVMAppendModuleInlineAsm(context->ir->module, text, strlen(text));
}
