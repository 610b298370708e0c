/* The library's interface: options, and the stages in order. */
#include <stdlib.h>
#include <string.h>

#include "access/foreign.h"
#include "access/pc.h"
#include "hooks/hooks.h"
#include "ir/prologue.h"
#include "ir/prune.h"
#include "libc/pools.h"
#include "mtpass.h"
#include "record/record.h"
#include "rules/kinds.h"
#include "target/target.h"

struct mtpass {
	unsigned kinds;
	enum mtpass_logging logging;
	bool stands_by;
	struct rules *rules;
	GString *error, *warnings;
};

struct mtpass *
mtpass_new(void)
{
	struct mtpass *pass = g_new(struct mtpass, 1);

	*pass = (struct mtpass){
	    .kinds = KINDS_DEFAULT,
	    .rules = rules_new(),
	    .error = g_string_new(""),
	    .warnings = g_string_new(""),
	};
	return pass;
}

void
mtpass_free(struct mtpass *pass)
{
	if (pass == NULL)
		return;
	rules_free(pass->rules);
	g_string_free(pass->error, true);
	g_string_free(pass->warnings, true);
	g_free(pass);
}

const char *
mtpass_error(const struct mtpass *pass)
{
	return pass->error->str;
}

const char *
mtpass_warnings(const struct mtpass *pass)
{
	return pass->warnings->str;
}

bool
mtpass_set_trace(struct mtpass *pass, const char *list)
{
	return kinds_parse(
	    list, &pass->kinds, g_string_truncate(pass->error, 0));
}

void
mtpass_set_logging(struct mtpass *pass, enum mtpass_logging logging)
{
	pass->logging = logging;
}

void
mtpass_set_standby(struct mtpass *pass, bool stands_by)
{
	pass->stands_by = stands_by;
}

bool
mtpass_add_rules(
    struct mtpass *pass, const char *origin, const char *text, size_t size)
{
	return rules_parse(
	    pass->rules, origin, text, size, g_string_truncate(pass->error, 0));
}

static bool
records(const struct mtpass *pass)
{
	return (pass->kinds & ~MT_TRACE_PC) != 0 ||
	    rules_add_recording(pass->rules);
}

static bool
has_call_hooks(const struct mtpass *pass)
{
	return rules_have_hook(pass->rules, HOOK_ENTER) ||
	    rules_have_hook(pass->rules, HOOK_LEAVE);
}

static bool
has_pools(const struct mtpass *pass)
{
	return rules_have_allocators(pass->rules) &&
	    ((pass->kinds & MT_TRACE_ALLOC) ||
		rules_add_recording(pass->rules));
}

static bool
has_hooks(const struct mtpass *pass)
{
	return has_call_hooks(pass) ||
	    rules_have_hook(pass->rules, HOOK_ACCESS) ||
	    rules_have_hook(pass->rules, HOOK_BRANCH);
}

bool
mtpass_has_work(const struct mtpass *pass)
{
	return records(pass) || has_hooks(pass);
}

bool
mtpass_needs_variables(const struct mtpass *pass)
{
	return (pass->kinds & MT_TRACE_STATE) != 0;
}

bool
mtpass_has_early_work(const struct mtpass *pass)
{
	return has_call_hooks(pass) || has_pools(pass);
}

bool
mtpass_supports(const char *triple)
{
	return target_find(triple) != NULL;
}

/* Hooks add no blocks until the end, so the plan has only the program's own. */
static bool
instrument(struct mtpass *pass, struct hook_context context)
{
	struct ir *ir = context.ir;
	struct record_options options = {
	    pass->kinds, pass->logging, pass->rules, pass->stands_by};

	prune_module(ir);
	FOR_FUNCTIONS (function, ir->module)
		foreign_mark_error_slots(ir, function);
	if (has_hooks(pass) && !hooks_add(context, false))
		return false;
	if (records(pass) &&
	    !record_module(ir, context.positions, &options, pass->error))
		return false;
	ir->is_last_stage = records(pass);
	FOR_FUNCTIONS (function, ir->module)
		prologue_restore(ir, function);
	ir_inline_helpers(ir);
	pc_place_labels(ir);
	return true;
}

static bool
prepare(const struct mtpass *pass, struct hook_context context)
{
	return (!has_pools(pass) ||
		   pools_mark(context.ir, context.positions, pass->rules,
		       pass->error)) &&
	    (!has_call_hooks(pass) || hooks_add(context, true));
}

static bool
run_stage(struct mtpass *pass, LLVMModuleRef module, bool is_early)
{
	struct ir ir;

	g_string_truncate(pass->error, 0);
	g_string_truncate(pass->warnings, 0);
	if (target_of(module) == NULL ||
	    (is_early && !mtpass_has_early_work(pass)))
		return true;
	ir_init(&ir, module);
	ir.warnings = pass->warnings;
	rules_begin_module(pass->rules, module);
	struct hook_context context = {&ir, positions_new(&ir), pass->rules,
	    pass->kinds, .error = pass->error};
	bool done =
	    is_early ? prepare(pass, context) : instrument(pass, context);

	rules_end_module(pass->rules);
	positions_free(context.positions);
	ir_dispose(&ir);
	return done;
}

bool
mtpass_run_early(struct mtpass *pass, LLVMModuleRef module)
{
	return run_stage(pass, module, true);
}

bool
mtpass_run(struct mtpass *pass, LLVMModuleRef module)
{
	return run_stage(pass, module, false);
}

char *
mtpass_explain(const struct mtpass *pass)
{
	g_autoptr(GString) lines = g_string_new("");

	rules_explain(pass->rules, lines);
	return strdup(lines->str);
}
