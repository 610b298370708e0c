#include <string.h>

#include "hooks/access_branch.h"
#include "hooks/enter_leave.h"
#include "hooks/hooks.h"
#include "hooks/unwinding.h"
#include "ir/function.h"

#define EARLY_MARK "mtcc-early-hooks"
#define LATE_MARK "mtcc-late-hooks"

static void
add_early(struct hook_context *context, GPtrArray *functions)
{
	FOR_EACH (struct LLVMOpaqueValue, function, functions) {
		enter_leave_wrap_calls(context, function);
		enter_leave_hook_body(context, function);
	}
	FOR_EACH (struct LLVMOpaqueValue, function, functions)
		unwinding_watch_pads(context, function);
	enter_leave_write_note(context);
}

static void
add_late(struct hook_context *context, GPtrArray *functions)
{
	FOR_EACH (struct LLVMOpaqueValue, function, functions) {
		unwinding_finish(context, function);
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			continue;
		if (rules_have_hook(context->rules, HOOK_ACCESS))
			access_hooks_add(context, function);
		if (rules_have_hook(context->rules, HOOK_BRANCH))
			branch_hooks_add(context, function);
	}
}

bool
hooks_add(struct hook_context context, bool is_early)
{
	g_autoptr(GHashTable) strings =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) probes =
	    g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) keys = g_string_new(NULL);
	g_autoptr(GPtrArray) functions =
	    functions_claim(context.ir, is_early ? EARLY_MARK : LATE_MARK);

	context.strings = strings;
	context.probes = probes;
	context.keys = keys;

	/* Hooks split blocks, and allocas must stay in the entry block. */
	FOR_EACH (struct LLVMOpaqueValue, function, functions)
		function_gather_allocas(context.ir, function);
	(is_early ? add_early : add_late)(&context, functions);
	return context.error->len == 0;
}
