#include <string.h>

#include "hooks/access_branch.h"
#include "hooks/enter_leave.h"
#include "hooks/hooks.h"
#include "hooks/unwinding.h"
#include "ir/function.h"

#define EARLY_MARK "mtcc-early-hooks"
#define LATE_MARK "mtcc-late-hooks"

static struct hook_context
context_start(struct ir *ir, struct positions *positions, struct rules *rules,
    GString *error)
{
	return (struct hook_context){
	    .ir = ir,
	    .positions = positions,
	    .rules = rules,
	    .strings =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	    .probes = g_hash_table_new(g_str_hash, g_str_equal),
	    .keys = g_string_new(NULL),
	    .error = error,
	};
}

static bool
context_finish(struct hook_context *context)
{
	g_hash_table_unref(context->strings);
	g_hash_table_unref(context->probes);
	g_string_free(context->keys, true);
	return context->error->len == 0;
}

/* Hooks split blocks, which would take allocas out of the entry block. */
static GPtrArray *
claim(struct ir *ir, const char *mark)
{
	GPtrArray *functions = functions_claim(ir, mark);

	for (unsigned i = 0; i < functions->len; i++)
		function_gather_allocas(ir, functions->pdata[i]);
	return functions;
}

bool
hooks_add_early(struct ir *ir, struct positions *positions, struct rules *rules,
    GString *error)
{
	struct hook_context context =
	    context_start(ir, positions, rules, error);
	g_autoptr(GPtrArray) functions = claim(ir, EARLY_MARK);

	for (unsigned i = 0; i < functions->len; i++) {
		enter_leave_wrap_calls(&context, functions->pdata[i]);
		enter_leave_hook_body(&context, functions->pdata[i]);
	}
	for (unsigned i = 0; i < functions->len; i++)
		unwinding_watch_pads(&context, functions->pdata[i]);
	enter_leave_write_note(&context);
	return context_finish(&context);
}

bool
hooks_add_late(struct ir *ir, struct positions *positions, struct rules *rules,
    unsigned kinds, GString *error)
{
	struct hook_context context =
	    context_start(ir, positions, rules, error);
	g_autoptr(GPtrArray) functions = claim(ir, LATE_MARK);

	context.kinds = kinds;
	for (unsigned i = 0; i < functions->len; i++) {
		LLVMValueRef function = functions->pdata[i];

		unwinding_finish(&context, function);
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			continue;
		if (rules_have_hook(rules, HOOK_ACCESS))
			access_hooks_add(&context, function);
		if (rules_have_hook(rules, HOOK_BRANCH))
			branch_hooks_add(&context, function);
	}
	return context_finish(&context);
}
