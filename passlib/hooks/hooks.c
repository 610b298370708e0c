#include <string.h>

#include "hooker.h"
#include "hooks.h"

#define EARLY_MARK "mtcc-early-hooks"
#define LATE_MARK "mtcc-late-hooks"

static struct hooker
hooker_start(struct ir *ir, struct positions *positions, struct rules *rules,
    GString *error)
{
	return (struct hooker){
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
hooker_finish(struct hooker *hooker)
{
	g_hash_table_unref(hooker->strings);
	g_hash_table_unref(hooker->probes);
	g_string_free(hooker->keys, true);
	return hooker->error->len == 0;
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
	struct hooker hooker = hooker_start(ir, positions, rules, error);
	g_autoptr(GPtrArray) functions = claim(ir, EARLY_MARK);

	for (unsigned i = 0; i < functions->len; i++) {
		calls_wrap(&hooker, functions->pdata[i]);
		calls_hook_body(&hooker, functions->pdata[i]);
	}
	for (unsigned i = 0; i < functions->len; i++)
		exits_watch_pads(&hooker, functions->pdata[i]);
	calls_write_note(&hooker);
	return hooker_finish(&hooker);
}

bool
hooks_add_late(struct ir *ir, struct positions *positions, struct rules *rules,
    unsigned kinds, GString *error)
{
	struct hooker hooker = hooker_start(ir, positions, rules, error);
	g_autoptr(GPtrArray) functions = claim(ir, LATE_MARK);

	hooker.kinds = kinds;
	for (unsigned i = 0; i < functions->len; i++) {
		LLVMValueRef function = functions->pdata[i];

		exits_finish(&hooker, function);
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			continue;
		if (rules_have_hook(rules, HOOK_ACCESS))
			probes_add_accesses(&hooker, function);
		if (rules_have_hook(rules, HOOK_BRANCH))
			probes_add_branches(&hooker, function);
	}
	return hooker_finish(&hooker);
}

LLVMValueRef
call_runtime(struct hooker *hooker, const char *name, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count)
{
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	return ir_call(hooker->ir,
	    ir_declare(hooker->ir, name, result, types, count), arguments);
}

static void
remove_promises(LLVMValueRef value)
{
	static const char *const promises[] = {
	    "memory", "nofree", "nosync", "willreturn", "speculatable"};

	for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
		ir_remove_attribute(value, promises[i]);
}

void
admit_side_effects(LLVMValueRef function)
{
	remove_promises(function);
	for (LLVMUseRef use = LLVMGetFirstUse(function); use != NULL;
	    use = LLVMGetNextUse(use))
		if (ir_is_call(LLVMGetUser(use)))
			remove_promises(LLVMGetUser(use));
}
