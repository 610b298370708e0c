#include <inttypes.h>
#include <string.h>

#include "hook_abi.h"
#include "hooks/data.h"
#include "hooks/enter_leave.h"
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

/*
 * Returns the token, or NULL if there is no leave hook. The site is passed in
 * place of the frame's address until unwinding_finish(), after inlining.
 */
static LLVMValueRef
build_enter(struct hook_context *context, const struct rule *rule,
    LLVMValueRef site, uint64_t key)
{
	struct ir *ir = context->ir;
	bool leaves = rule->hooks[HOOK_LEAVE] != NULL;
	LLVMValueRef fields[] = {site,
	    data_hook(context, rule->hooks[HOOK_ENTER]),
	    data_hook(context, rule->hooks[HOOK_LEAVE]), ir_i64(ir, key)};
	LLVMValueRef arguments[] = {
	    data_variable(context, fields, G_N_ELEMENTS(fields)),
	    leaves ? site : LLVMConstNull(ir->ptr)};
	LLVMValueRef token = ir_call_runtime(context->ir, "__mtcc_hook_enter",
	    ir->i64, arguments, G_N_ELEMENTS(arguments));

	return leaves ? token : NULL;
}

/* Returns the tokens, in the order of leaving. */
static GSList *
build_enters(struct hook_context *context, const GPtrArray *rules,
    LLVMValueRef site, const struct position *wrapped)
{
	GSList *tokens = NULL;

	for (unsigned i = 0; i < rules->len; i++) {
		const struct rule *rule = rules->pdata[i];
		LLVMValueRef token = build_enter(context, rule, site,
		    wrapped != NULL ? key_of(rule, wrapped) : KEY_APPLIES);

		if (token != NULL)
			tokens = g_slist_prepend(tokens, token);
	}
	return tokens;
}

static void
build_leaves(struct hook_context *context, GSList *tokens)
{
	for (; tokens != NULL; tokens = tokens->next)
		ir_call_runtime(context->ir, "__mtcc_hook_leave",
		    context->ir->void_type, &(LLVMValueRef){tokens->data}, 1);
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
	g_autoptr(GSList) tokens = build_enters(
	    context, rules, function_site(context, function, at), NULL);

	FOR_BLOCKS (block, function) {
		LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
		LLVMValueRef last = LLVMGetPreviousInstruction(end);

		if (!LLVMIsAReturnInst(end))
			continue;
		ir_before(context->ir,
		    last != NULL && ir_is_forced_tail_call(last) ? last : end);
		build_leaves(context, tokens);
	}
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

/* Other blocks may lead to an invoke's successor, and they pass no token. */
static LLVMValueRef
token_after(struct ir *ir, LLVMValueRef invoke, LLVMValueRef token)
{
	LLVMBasicBlockRef next = LLVMGetNormalDest(invoke);
	g_autoptr(GPtrArray) sources = block_predecessors(next);
	LLVMValueRef phi = block_add_phi(ir, next, ir->i64);

	for (unsigned i = 0; i < sources->len; i++) {
		LLVMBasicBlockRef from = sources->pdata[i];
		LLVMValueRef value = from == LLVMGetInstructionParent(invoke) ?
		    token :
		    ir_i64(ir, 0);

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
	g_autoptr(GSList) tokens = build_enters(context, rules,
	    data_site(context, (struct site){.position = at}, NULL), at);

	if (LLVMIsAInvokeInst(call))
		for (GSList *token = tokens; token != NULL; token = token->next)
			token->data = token_after(ir, call, token->data);
	ir_after(ir, call);
	build_leaves(context, tokens);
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
